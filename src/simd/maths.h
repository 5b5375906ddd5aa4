/* Transcendental functions of float vectors, within a few units in the last place. NaN gives NaN.
 */
#pragma once

#include "simd/simd.h"

/* The coefficients start at the highest power. */
SIMD_INLINE vf32 f32_polynomial(vf32 x, const float *coefficients, int count)
{
    vf32 sum = f32_splat(coefficients[0]);
    AC_UNROLL
    for (int i = 1; i < count; i++)
        sum = f32_fma(f32_splat(coefficients[i]), sum, x);
    return sum;
}

/* Writes x as n ln 2 + r, and returns e^r - 1. */
SIMD_INLINE vf32 f32_exp_reduce(vf32 x, vs32 *n)
{
    /* Adding 1.5 x 2^23 rounds, and leaves the integer in the low bits. */
    vf32 rounder = f32_splat(0x1.8p23f);
    vf32 shifted = f32_fma(rounder, x, f32_splat(1.44269504f));
    vf32 whole = f32_subtract(shifted, rounder);
    *n = (vs32)((vu32)shifted - (vu32)rounder);

    /* ln 2 in two parts, the first so short that its product is exact. */
    vf32 r = f32_fma(x, whole, f32_splat(-0x1.62ep-1f));
    r = f32_fma(r, whole, f32_splat(-0x1.0bfbe8p-15f));
    static const float taylor[] = {1.f / 5040, 1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2};
    return f32_fma(r, f32_multiply(r, r), f32_polynomial(r, taylor, 6));
}

/* For n from -126 to 127. */
SIMD_INLINE vf32 f32_power_of_two(vs32 n)
{
    return (vf32)(((vu32)n + 127) << 23);
}

SIMD_INLINE vf32 f32_exp(vf32 x)
{
    vs32 n;
    vf32 fraction = f32_exp_reduce(f32_clamp(x, f32_splat(-104), f32_splat(89)), &n);
    /* Scaling in two steps reaches infinity and the subnormals. */
    vs32 half = n >> 1;
    vf32 scale = f32_power_of_two(half);
    return f32_multiply(f32_fma(scale, fraction, scale),
                        f32_power_of_two((vs32)((vu32)n - (vu32)half)));
}

/* e^x - 1 for x up to 88, exact near 0. */
SIMD_INLINE vf32 f32_expm1(vf32 x)
{
    vs32 n;
    vf32 fraction = f32_exp_reduce(f32_clamp(x, f32_splat(-87), f32_splat(88)), &n);
    vf32 scale = f32_power_of_two(n);
    return f32_fma(f32_subtract(scale, f32_splat(1)), fraction, scale);
}

SIMD_INLINE vf32 f32_logistic(vf32 x)
{
    return f32_divide(f32_splat(1), f32_add(f32_splat(1), f32_exp(f32_negate(x))));
}

SIMD_INLINE vf32 f32_tanh(vf32 x)
{
    vf32 rise = f32_expm1(f32_add(x, x));
    return f32_divide(rise, f32_add(rise, f32_splat(2)));
}
