/* Circular and hyperbolic functions of float vectors, within a few units in the last place. */
#pragma once

#include "simd/maths.h"

/* Writes x as `quarters` times pi / 2 plus r, and gives the sine and cosine of r. */
typedef struct f32_turn {
    vs32 quarters;
    vf32 sine, cosine;
} f32_turn;

SIMD_INLINE f32_turn f32_turn_of(vf32 x)
{
    vf32 rounder = f32_splat(0x1.8p23f), shifted = f32_fma(rounder, x, f32_splat(0.636619772f));
    vf64_pair n = __builtin_convertvector(f32_subtract(shifted, rounder), vf64_pair);
    /* pi / 2 in two parts, the first so short that its product is exact. */
    vf64_pair rest = __builtin_convertvector(x, vf64_pair) - n * 0x1.921fb544p0;
    vf32 r = __builtin_convertvector(rest - n * 0x1.0b4611a626331p-34, vf32);

    static const float sine[] = {1.f / 362880, -1.f / 5040, 1.f / 120, -1.f / 6};
    static const float cosine[] = {-1.f / 3628800, 1.f / 40320, -1.f / 720, 1.f / 24, -1.f / 2, 1};
    vf32 square = f32_multiply(r, r);
    return (f32_turn){
        .quarters = (vs32)shifted & 3,
        .sine = f32_fma(r, f32_multiply(r, square), f32_polynomial(square, sine, 4)),
        .cosine = f32_polynomial(square, cosine, 6),
    };
}

/* The sine of the angle that is `quarters` further on. */
SIMD_INLINE vf32 f32_turn_sine(f32_turn turn, int quarters)
{
    vs32 n = turn.quarters + quarters;
    return (vf32)((vu32)f32_select((n & 1) != 0, turn.cosine, turn.sine) ^ (vu32)(n & 2) << 30);
}

/* Angles so large that they need hundreds of digits of pi go to the C library. */
SIMD_INLINE vf32 f32_large_angles(vf32 x, vf32 result, float (*function)(float))
{
    vs32 is_large = f32_less(f32_splat(0x1p19f), f32_abs(x));
    for (int i = 0; simd_any((vu8)is_large) && i < F32_LANES; i++)
        result[i] = is_large[i] ? function(x[i]) : result[i];
    return result;
}

SIMD_INLINE vf32 f32_sin(vf32 x)
{
    return f32_large_angles(x, f32_turn_sine(f32_turn_of(x), 0), sinf);
}

SIMD_INLINE vf32 f32_cos(vf32 x)
{
    return f32_large_angles(x, f32_turn_sine(f32_turn_of(x), 1), cosf);
}

SIMD_INLINE vf32 f32_tan(vf32 x)
{
    f32_turn turn = f32_turn_of(x);
    return f32_large_angles(x, f32_divide(f32_turn_sine(turn, 0), f32_turn_sine(turn, 1)), tanf);
}

/* The angle of the point (x, y), from -pi to pi; NaN at the origin. */
SIMD_INLINE vf32 f32_atan2(vf32 y, vf32 x)
{
    /* A minimax fit of (atan(t) / t - 1) / t^2, in t^2. */
    static const float fit[] = {0.00297422777f, -0.0165798664f, 0.0435516126f, -0.075804323f,
                                0.106788799f,   -0.142141953f,  0.199941352f,  -0.333331674f};
    vf32 rise = f32_abs(y), run = f32_abs(x);
    vs32 is_steep = f32_less(run, rise);
    vf32 t = f32_divide(f32_select(is_steep, run, rise), f32_select(is_steep, rise, run));
    vf32 square = f32_multiply(t, t);
    vf32 angle = f32_fma(t, f32_multiply(t, square), f32_polynomial(square, fit, 8));
    angle = f32_select(is_steep, f32_subtract(f32_splat(1.57079633f), angle), angle);
    angle = f32_select((vs32)x < 0, f32_subtract(f32_splat(3.14159265f), angle), angle);
    return f32_with_sign(angle, y);
}

/* sqrt(1 - x^2) */
SIMD_INLINE vf32 f32_other_side(vf32 x)
{
    return f32_sqrt(f32_multiply(f32_subtract(f32_splat(1), x), f32_add(f32_splat(1), x)));
}

SIMD_INLINE vf32 f32_asin(vf32 x)
{
    return f32_atan2(x, f32_other_side(x));
}

SIMD_INLINE vf32 f32_acos(vf32 x)
{
    return f32_atan2(f32_other_side(x), x);
}

/* This and f32_cosh() work from half of x, since e^x overflows before they do. */
SIMD_INLINE vf32 f32_sinh(vf32 x)
{
    vf32 one = f32_splat(1), half = f32_splat(0.5f);
    vf32 rise = f32_expm1(f32_multiply(f32_abs(x), half));
    vf32 root = f32_add(rise, one), inverse = f32_divide(one, root);
    vf32 half_sinh = f32_multiply(f32_fma(rise, rise, inverse), half);
    return f32_with_sign(f32_abs(f32_multiply(half_sinh, f32_add(root, inverse))), x);
}

SIMD_INLINE vf32 f32_cosh(vf32 x)
{
    vf32 root = f32_exp(f32_multiply(f32_abs(x), f32_splat(0.5f)));
    vf32 rising = f32_multiply(f32_multiply(root, f32_splat(0.5f)), root);
    return f32_add(rising, f32_divide(f32_splat(0.25f), rising));
}

/* log(1 + excess), where that is x plus a root that tends to x, and whose square may overflow. */
SIMD_INLINE vf32 f32_area(vf32 x, vf32 excess)
{
    vs32 is_large = f32_less(f32_splat(0x1p30f), x);
    vf32 log_two = (vf32)((vs32)f32_splat(0.693147181f) & is_large);
    return f32_add(f32_log1p(f32_select(is_large, x, excess)), log_two);
}

SIMD_INLINE vf32 f32_asinh(vf32 x)
{
    vf32 one = f32_splat(1), size = f32_abs(x), square = f32_multiply(x, x);
    vf32 root_excess = f32_divide(square, f32_add(one, f32_sqrt(f32_add(one, square))));
    return f32_with_sign(f32_area(size, f32_add(size, root_excess)), x);
}

SIMD_INLINE vf32 f32_acosh(vf32 x)
{
    vf32 above = f32_subtract(x, f32_splat(1));
    vf32 root = f32_multiply(f32_sqrt(above), f32_sqrt(f32_add(x, f32_splat(1))));
    return f32_area(x, f32_add(above, root));
}

SIMD_INLINE vf32 f32_atanh(vf32 x)
{
    vf32 size = f32_abs(x);
    vf32 excess = f32_divide(f32_add(size, size), f32_subtract(f32_splat(1), size));
    return f32_with_sign(f32_multiply(f32_log1p(excess), f32_splat(0.5f)), x);
}
