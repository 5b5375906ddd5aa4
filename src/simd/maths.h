/* Transcendental functions of float vectors, within a few units in the last place. NaN gives NaN.
 */
#pragma once

#include "simd/simd.h"

#include <math.h>

/* A double for each lane of a vf32, in two registers. */
typedef double vf64_pair __attribute__((vector_size(2 * SIMD_BYTES)));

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

/* For n from -126 to 127; -127 gives 0. */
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

/* An exponential as fraction x power, so that the product can fuse with an addition. */
typedef struct vf32_factors {
    vf32 fraction, power;
} vf32_factors;

/* A quicker e^x, for x from -88 to 89. What would be subnormal is 0, and from 88.4 it is infinite.
 */
SIMD_INLINE vf32_factors f32_exp_factors(vf32 x)
{
    vf32 rounder = f32_splat(0x1.8p23f + 127); /* which also adds the exponent's bias */
    vf32 shifted = f32_fma(rounder, x, f32_splat(1.44269504f));
    vf32 whole = f32_subtract(shifted, rounder);
    vf32 r = f32_fma(x, whole, f32_splat(-0x1.62ep-1f));
    r = f32_fma(r, whole, f32_splat(-0x1.0bfbe8p-15f));
    static const float fit[] = {0.00829030667f, 0.0418979749f, 0.166676372f,
                                0.499991506f,   0.999999702f,  1};
    return (vf32_factors){f32_polynomial(r, fit, 6), (vf32)((vu32)shifted << 23)};
}

/* For x up to 0. */
SIMD_INLINE vf32 f32_exp_of_negative(vf32 x)
{
    vf32_factors e = f32_exp_factors(f32_max(f32_splat(-88), x));
    return f32_multiply(e.fraction, e.power);
}

SIMD_INLINE vf32 f32_one_plus_exp(vf32 x)
{
    vf32_factors e = f32_exp_factors(f32_clamp(x, f32_splat(-30), f32_splat(89)));
    return f32_fma(f32_splat(1), e.fraction, e.power);
}

/* The share of a standard normal distribution above x, for x from 0 up. */
SIMD_INLINE vf32 f32_normal_tail(vf32 x)
{
    /* Minimax fits of log2(2 tail) / x, weighted by its effect on x tail, and of 2^r. */
    static const float exponent_fit[] = {6.46733042e-06f, -3.6183792e-05f, -0.000479466369f,
                                         0.00747754797f,  -0.0527529381f,  -0.459136248f,
                                         -1.15111172f};
    static const float power_fit[] = {0.00132647273f, 0.00967151299f, 0.0555073358f,
                                      0.240222424f,   0.693147004f,   1};
    vf32 slope = f32_polynomial(f32_min(f32_splat(5.5f), x), exponent_fit, 7);
    vf32 exponent = f32_max(f32_splat(-126), f32_multiply(x, slope));
    vf32 rounder = f32_splat(0x1.8p23f + 126), shifted = f32_add(rounder, exponent);
    vf32 r = f32_subtract(exponent, f32_subtract(shifted, rounder));
    return f32_multiply(f32_polynomial(r, power_fit, 6), (vf32)((vu32)shifted << 23));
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
    return f32_divide(f32_splat(1), f32_one_plus_exp(f32_negate(x)));
}

SIMD_INLINE vf32 f32_tanh(vf32 x)
{
    vf32 rise = f32_expm1(f32_add(x, x));
    return f32_divide(rise, f32_add(rise, f32_splat(2)));
}

/* A value that is not negative, with the sign of `sign`. */
SIMD_INLINE vf32 f32_with_sign(vf32 magnitude, vf32 sign)
{
    return (vf32)((vu32)magnitude | ((vu32)sign & 0x80000000u));
}

/* Writes a positive, finite x as 2^n m with m between the square roots of 1/2 and 2. Returns m. */
SIMD_INLINE vf32 f32_log_reduce(vf32 x, vs32 *n)
{
    vs32 is_subnormal = (vs32)x < 0x00800000;
    vu32 bits = (vu32)f32_select(is_subnormal, f32_from_s32((vs32)x), x);
    vs32 exponent = (vs32)(bits - 0x3f3504f3u) >> 23;
    *n = exponent - (is_subnormal & 149);
    return (vf32)(bits - ((vu32)exponent << 23));
}

/* `usual` where x is positive and finite, and else the logarithm of x. */
SIMD_INLINE vf32 f32_log_limits(vf32 x, vf32 usual)
{
    usual = f32_select(f32_less(x, f32_splat(INFINITY)), usual, x);
    usual = f32_select((vu32)x > 0x80000000u, f32_splat(NAN), usual);
    return f32_select((vu32)x << 1 == 0, f32_splat(-INFINITY), usual);
}

SIMD_INLINE vf32 f32_log(vf32 x)
{
    /* A minimax fit of (log(1 + f) - f) / f^2. */
    static const float fit[] = {-0.0782333687f, 0.130052388f,  -0.132090092f,
                                0.141634256f,   -0.166111216f, 0.200030163f,
                                -0.250015229f,  0.333333075f,  -0.499999881f};
    vs32 n;
    vf32 f = f32_subtract(f32_log_reduce(x, &n), f32_splat(1));
    vf32 fraction = f32_fma(f, f32_multiply(f, f), f32_polynomial(f, fit, 9));
    return f32_log_limits(x, f32_fma(fraction, f32_from_s32(n), f32_splat(0.693147181f)));
}

/* log(1 + x), exact near 0. */
SIMD_INLINE vf32 f32_log1p(vf32 x)
{
    vf32 one = f32_splat(1), sum = f32_add(one, x);
    vf32 lost = f32_divide(f32_subtract(x, f32_subtract(sum, one)), sum);
    return f32_add(f32_log(sum), f32_select(f32_equal(lost, lost), lost, f32_splat(0)));
}

/* log(1 - erf x) for x from 0 up: only as exact as erf needs, which beyond 4 is not at all. */
SIMD_INLINE vf32 f32_log_erfc(vf32 x)
{
    /* A minimax fit of log(erfc x) / x, weighted by its effect on erf. */
    static const float fit[] = {5.62361765e-06f, -8.50130164e-05f, 0.00051881437f,
                                -0.00146825158f, -2.33963001e-05f, 0.019241279f,
                                -0.102797657f,   -0.63661778f,     -1.12837923f};
    return f32_multiply(x, f32_polynomial(f32_min(f32_splat(4), x), fit, 9));
}

SIMD_INLINE vf32 f32_erf(vf32 x)
{
    return f32_with_sign(f32_abs(f32_expm1(f32_log_erfc(f32_abs(x)))), x);
}

/* x^y as in C, and nearly always rounded correctly, so that 3^6 is 729. The product of y and the
 * logarithm needs more bits than a float has, which is why this works in doubles. */
SIMD_INLINE vf32 f32_pow(vf32 x, vf32 y)
{
    vs32 n;
    vf32 size = f32_abs(x), one = f32_splat(1);
    vf64_pair m = __builtin_convertvector(f32_log_reduce(size, &n), vf64_pair);
    vf64_pair s = (m - 1) / (m + 1), z = s * s;
    vf64_pair series =
        1 + z * (1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9 + z * (1. / 11)))));
    vf64_pair power = (__builtin_convertvector(n, vf64_pair) + s * series * 2.8853900817779268) *
                      __builtin_convertvector(y, vf64_pair);

    vf32 rough = __builtin_convertvector(power, vf32), limit = f32_splat(200);
    vf32 whole = f32_round(f32_min(limit, f32_abs(rough)));
    whole = f32_with_sign(f32_select(f32_equal(whole, whole), whole, one), rough);
    vf64_pair r = (power - __builtin_convertvector(whole, vf64_pair)) * 0.6931471805599453;
    vf64_pair rest = 1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (1. / 5040 + r * (1. / 40320))));
    vf32 result = __builtin_convertvector(1 + r * (1 + r * (0.5 + r * (1. / 6 + r * rest))), vf32);
    n = s32_from_f32(whole);
    result = f32_multiply(f32_multiply(result, f32_power_of_two(n >> 1)),
                          f32_power_of_two(n - (n >> 1)));

    vf32 halved = f32_multiply(y, f32_splat(0.5f));
    vs32 is_odd = ~f32_equal(halved, f32_round(halved));
    result = f32_with_sign(result, (vf32)((vs32)x & is_odd));
    vs32 is_usual = f32_less(f32_abs(rough), limit) & f32_less(size, f32_splat(INFINITY)) &
                    ((vs32)size != 0) & (((vs32)x > 0) | f32_equal(y, f32_round(y)));
    for (int i = 0; simd_any((vu8)~is_usual) && i < F32_LANES; i++)
        result[i] = is_usual[i] ? result[i] : powf(x[i], y[i]);
    return result;
}
