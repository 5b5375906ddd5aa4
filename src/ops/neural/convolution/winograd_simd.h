/* The filters' transform of Winograd's F(2,3) and F(4,3).
 *
 * F(4,3) interpolates at 0, +-NEAR, +-FAR and infinity, which loses less precision than the usual 1
 * and 2. The filters' scale factors are moved into the output transform, where they are free, and
 * so FAR's filters are NEAR's with the outer taps swapped.
 * tiling.cl must agree. */
#pragma once

#include "ops/neural/convolution/tiling.h"
#include "simd/registers.h"

#define NEAR 0.70710678f
#define FAR 1.41421356f
#define NEAR_SCALE (-1 / 1.5f)
#define FAR_SCALE (1 / 3.0f)

enum { LARGEST = 6 };

/* a + factor x b */
SIMD_INLINE vf32 plus(vf32 a, float factor, vf32 b)
{
    return f32_fma(a, b, f32_splat(factor));
}

/* F(4,3), of three taps whose middle one is multiplied by NEAR already. */
SIMD_INLINE vf32 transform_scaled_tap(const vf32 *g, int point)
{
    if (point == 0 || point == LARGEST - 1)
        return g[point ? 2 : 0];
    int outer = point < 3 ? 0 : 2;
    vf32 even = plus(g[outer], 0.5f, g[2 - outer]);
    return point % 2 ? f32_add(even, g[1]) : f32_subtract(even, g[1]);
}
