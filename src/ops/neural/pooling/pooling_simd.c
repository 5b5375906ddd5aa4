#include "ops/neural/pooling/pooling.h"
#include "simd/simd.h"

/* Enough independent results to hide the latency of each step. */
enum { WIDE = 4 };

SIMD_INLINE vf32 f32_max_or_nan(vf32 a, vf32 b)
{
#if defined(AC_SIMD_NEON)
    return f32_max(a, b);
#elif defined(AC_SIMD_AVX512)
    return _mm512_mask_max_ps(a, _mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), a, b);
#else
    return (vf32)((vs32)f32_max(a, b) | ~f32_equal(a, a));
#endif
}

SIMD_INLINE vf32 accumulate(ac_pooling_kind kind, vf32 so_far, vf32 value)
{
    if (kind == AC_POOLING_MAX)
        return f32_max_or_nan(so_far, value);
    return kind == AC_POOLING_L2 ? f32_fma(so_far, value, value) : f32_add(so_far, value);
}

SIMD_INLINE vf32 finish(ac_pooling_kind kind, vf32 total, float scale)
{
    if (kind == AC_POOLING_MAX)
        return total;
    vf32 average = f32_multiply(total, f32_splat(scale));
    return kind == AC_POOLING_L2 ? f32_sqrt(average) : average;
}

/* `vectors` vectors of channels from `channel` on, each with `count` lanes in use. */
SIMD_INLINE void pool_channels(ac_pooling_kind kind, float *dst, const ac_pooling_patch *patch,
                               size_t channel, int vectors, size_t count)
{
    vf32 totals[WIDE];
    EACH (v, vectors)
        totals[v] = f32_splat(kind == AC_POOLING_MAX ? -__builtin_inff() : 0);
    for (size_t y = 0; y < patch->rows; y++) {
        const float *src = (const float *)patch->src + y * patch->row_step + channel;
        for (size_t x = 0; x < patch->columns; x++, src += patch->column_step) {
            EACH (v, vectors)
                totals[v] = accumulate(kind, totals[v], f32_load_first(src + v * F32_LANES, count));
        }
    }
    EACH (v, vectors)
        f32_store_first(dst + channel + v * F32_LANES, finish(kind, totals[v], patch->scale),
                        count);
}

SIMD_INLINE void pool(ac_pooling_kind kind, float *dst, const ac_pooling_patch *patch)
{
    size_t channel = 0;
    for (; channel + WIDE * F32_LANES <= patch->channels; channel += WIDE * F32_LANES)
        pool_channels(kind, dst, patch, channel, WIDE, F32_LANES);
    for (; channel < patch->channels; channel += F32_LANES)
        pool_channels(kind, dst, patch, channel, 1, patch->channels - channel);
}

static void pool_max(void *dst, const ac_pooling_patch *patch)
{
    pool(AC_POOLING_MAX, dst, patch);
}

static void pool_average(void *dst, const ac_pooling_patch *patch)
{
    pool(AC_POOLING_AVERAGE, dst, patch);
}

static void pool_l2(void *dst, const ac_pooling_patch *patch)
{
    pool(AC_POOLING_L2, dst, patch);
}

const ac_pooling_kernels AC_SIMD(ac_pooling_table) = {{pool_max, pool_average, pool_l2}};
