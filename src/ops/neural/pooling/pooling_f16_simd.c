/* Maxima in half. Sums are in F32, since those of a whole image would overflow. */
#include "ops/neural/pooling/pooling.h"
#include "simd/f16.h"

enum { WIDE = 4 };

typedef struct total {
    vf16 most;
    vf32 low, high;
} total;

SIMD_INLINE void take(ac_pooling_kind kind, total *so_far, vf16 values)
{
    vf32 low = f16_widen_low(values), high = f16_widen_high(values);
    so_far->most = vmaxq_f16(so_far->most, values);
    so_far->low += kind == AC_POOLING_L2 ? low * low : low;
    so_far->high += kind == AC_POOLING_L2 ? high * high : high;
}

SIMD_INLINE vf16 result_of(ac_pooling_kind kind, total all, float scale)
{
    vf32 low = all.low * scale, high = all.high * scale;
    return kind == AC_POOLING_MAX  ? all.most
           : kind == AC_POOLING_L2 ? f16_narrow(f32_sqrt(low), f32_sqrt(high))
                                   : f16_narrow(low, high);
}

/* Up to `vectors` vectors of channels from `first` on; returns the next channel. */
SIMD_INLINE size_t pool_vectors(ac_pooling_kind kind, uint16_t *dst, const ac_pooling_patch *patch,
                                size_t first, int vectors)
{
    size_t count = vectors > 1 ? F16_LANES : patch->channels - first;
    total totals[WIDE];
    EACH (v, vectors)
        totals[v] = (total){.most = f16_splat(-__builtin_inff())};
    for (size_t y = 0; y < patch->rows; y++) {
        const uint16_t *tap = (const uint16_t *)patch->src + y * patch->row_step + first;
        for (size_t x = 0; x < patch->columns; x++, tap += patch->column_step) {
            EACH (v, vectors)
                take(kind, &totals[v], (vf16)u16_load_first(tap + v * F16_LANES, count));
        }
    }
    EACH (v, vectors)
        u16_store_first(dst + first + v * F16_LANES, (vu16)result_of(kind, totals[v], patch->scale),
                        count);
    return first + (size_t)vectors * F16_LANES;
}

SIMD_INLINE void pool(ac_pooling_kind kind, uint16_t *dst, ac_pooling_patch patch)
{
    for (; patch.pixels > 0; patch.pixels--, dst += patch.dst_step) {
        size_t channel = 0;
        while (channel + WIDE * F16_LANES <= patch.channels)
            channel = pool_vectors(kind, dst, &patch, channel, WIDE);
        while (channel < patch.channels)
            channel = pool_vectors(kind, dst, &patch, channel, 1);
        patch.src = (const uint16_t *)patch.src + patch.src_step;
    }
}

#define POOLING(name, kind)                                                                        \
    static void name(void *dst, const ac_pooling_patch *patch)                                     \
    {                                                                                              \
        pool(kind, dst, *patch);                                                                   \
    }

POOLING(pool_max, AC_POOLING_MAX)
POOLING(pool_average, AC_POOLING_AVERAGE)
POOLING(pool_l2, AC_POOLING_L2)

const ac_pooling_kernels AC_SIMD(ac_pooling_f16) = {{pool_max, pool_average, pool_l2}};
