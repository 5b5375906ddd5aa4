#include "ops/detection/roi/roi.h"
#include "simd/simd.h"

enum { VECTORS = 4, BLOCK = VECTORS * F32_LANES };

/* Whole vectors, or one of `lanes`. */
SIMD_INLINE void combine_block(float *dst, size_t first, int vectors, size_t lanes,
                               const ac_roi_taps *taps, bool takes_largest)
{
    vf32 results[VECTORS];
    EACH (i, vectors)
        results[i] = taps->resumes ? f32_load_first(dst + first + (size_t)i * F32_LANES, lanes)
                                   : f32_splat(taps->start);
    for (int tap = 0; tap < taps->count; tap++) {
        vf32 weight = f32_splat(taps->weights[tap]);
        EACH (i, vectors) {
            vf32 values = f32_load_first(taps->pixels[tap] + first + (size_t)i * F32_LANES, lanes);
            results[i] = takes_largest ? f32_max(results[i], f32_multiply(values, weight))
                                       : f32_fma(results[i], values, weight);
        }
    }
    EACH (i, vectors)
        f32_store_first(dst + first + (size_t)i * F32_LANES, results[i], lanes);
}

void AC_SIMD(ac_roi_combine)(float *dst, size_t channels, const ac_roi_taps *taps)
{
    size_t first = 0;
    for (; first + BLOCK <= channels; first += BLOCK) {
        if (taps->takes_largest)
            combine_block(dst, first, VECTORS, F32_LANES, taps, true);
        else
            combine_block(dst, first, VECTORS, F32_LANES, taps, false);
    }
    for (; first < channels; first += F32_LANES)
        combine_block(dst, first, 1, channels - first, taps, taps->takes_largest);
}
