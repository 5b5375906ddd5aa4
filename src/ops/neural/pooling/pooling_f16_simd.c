/* Maxima in half. Sums are in F32, since those of a whole image would overflow. */
#include "ops/neural/pooling/pooling.h"
#include "simd/f16.h"
#include "simd/registers.h"

typedef uint16_t element;
enum { WIDE = 4, LANES = F16_LANES };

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

/* As in pooling_simd.c. */
SIMD_INLINE void pool_vectors(ac_pooling_kind kind, uint16_t *dst, const uint16_t *src,
                              const ac_pooling_patch *patch, int vectors, bool goes_across,
                              size_t count)
{
    const size_t src_step = goes_across ? patch->src_step : F16_LANES;
    total totals[WIDE];
    vf16 values[WIDE];
    EACH (v, vectors)
        totals[v] = (total){.most = f16_splat(-__builtin_inff())};
    for (size_t y = 0; y < patch->rows; y++) {
        const uint16_t *tap = src + y * patch->row_step;
        for (size_t x = 0; x < patch->columns; x++, tap += patch->column_step) {
            EACH (v, vectors)
                values[v] = (vf16)SIMD_PINNED(u16_load_first(tap + v * src_step, count));
            EACH (v, vectors)
                take(kind, &totals[v], values[v]);
        }
    }
    EACH (v, vectors)
        u16_store_first(dst + v * (goes_across ? patch->dst_step : F16_LANES),
                        (vu16)result_of(kind, totals[v], patch->scale), count);
}

#include "ops/neural/pooling/pooling_loops.h"

const ac_pooling_kernels AC_SIMD(ac_pooling_f16) = {{pool_max, pool_average, pool_l2}};
