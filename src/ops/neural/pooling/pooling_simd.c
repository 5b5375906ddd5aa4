#include "ops/neural/pooling/pooling.h"
#include "simd/registers.h"

/* Enough independent results to hide the latency of each step. */
enum { WIDE = 4 };

typedef float element;
enum { LANES = F32_LANES };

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

/* `vectors` results from `src` and `dst` on, each with `count` lanes in use. They are the next
 * channels of a pixel, or with `goes_across` the same channels of the next pixels. */
SIMD_INLINE void pool_vectors(ac_pooling_kind kind, float *dst, const float *src,
                              const ac_pooling_patch *patch, int vectors, bool goes_across,
                              size_t count)
{
    const size_t src_step = goes_across ? patch->src_step : F32_LANES;
    vf32 totals[WIDE], values[WIDE];
    EACH (v, vectors)
        totals[v] = f32_splat(kind == AC_POOLING_MAX ? -__builtin_inff() : 0);
    for (size_t y = 0; y < patch->rows; y++) {
        const float *tap = src + y * patch->row_step;
        for (size_t x = 0; x < patch->columns; x++, tap += patch->column_step) {
            EACH (v, vectors)
                values[v] = f32_pinned(f32_load_first(tap + v * src_step, count));
            EACH (v, vectors)
                totals[v] = accumulate(kind, totals[v], values[v]);
        }
    }
    EACH (v, vectors)
        f32_store_first(dst + v * (goes_across ? patch->dst_step : F32_LANES),
                        finish(kind, totals[v], patch->scale), count);
}

#include "ops/neural/pooling/pooling_loops.h"

const ac_pooling_kernels AC_SIMD(ac_pooling_table) = {{pool_max, pool_average, pool_l2}};
