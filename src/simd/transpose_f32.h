/* Transposing a square of whole float vectors in registers. */
#pragma once

#include "simd/simd.h"

#define SIMD_ZIP_2(at) (at), (at) + SIMD_BYTES / 4, (at) + 1, (at) + 1 + SIMD_BYTES / 4
#if SIMD_BYTES == 64
#define SIMD_ZIP(at)                                                                               \
    SIMD_ZIP_2(at), SIMD_ZIP_2((at) + 2), SIMD_ZIP_2((at) + 4), SIMD_ZIP_2((at) + 6)
#elif SIMD_BYTES == 32
#define SIMD_ZIP(at) SIMD_ZIP_2(at), SIMD_ZIP_2((at) + 2)
#else
#define SIMD_ZIP(at) SIMD_ZIP_2(at)
#endif

/* The first or the second half of the lanes of a and b, in turns. */
SIMD_INLINE vf32 f32_zip_low(vf32 a, vf32 b)
{
    return F32_SHUFFLE(a, b, SIMD_ZIP(0));
}

SIMD_INLINE vf32 f32_zip_high(vf32 a, vf32 b)
{
    return F32_SHUFFLE(a, b, SIMD_ZIP(SIMD_BYTES / 8));
}

/* Each round moves one bit of the row's number into the lane's. */
SIMD_INLINE void f32_transpose(vf32 rows[F32_LANES])
{
    EACH (round, __builtin_ctz(F32_LANES)) {
        vf32 zipped[F32_LANES];
        EACH (i, F32_LANES / 2) {
            zipped[2 * i] = f32_zip_low(rows[i], rows[i + F32_LANES / 2]);
            zipped[2 * i + 1] = f32_zip_high(rows[i], rows[i + F32_LANES / 2]);
        }
        EACH (i, F32_LANES)
            rows[i] = zipped[i];
    }
}
