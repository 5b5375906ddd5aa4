#include "backends/cpu/elementwise_simd.h"
#include "ops/vision/polar/polar.h"
#include "simd/maths.h"

SIMD_INLINE vs16 short_size(vs16 a)
{
    return s16_max(a, s16_subtract_saturated(s16_splat(0), a));
}

SIMD_INLINE vu32 int_size(vs32 a)
{
    vu32 sign = (vu32)(a >> 31);
    return ((vu32)a ^ sign) - sign;
}

SIMD_INLINE vs32 taxicab(vs32 x, vs32 y)
{
    vu32 sum = int_size(x) + int_size(y);
    vs32 overflows = (vs32)(sum | int_size(x)) >> 31;
    return s32_select(overflows, s32_splat(INT32_MAX), (vs32)sum);
}

SIMD_INLINE vf32 estimate_length(vs32 x, vs32 y)
{
    vf32 a = f32_from_s32(x), b = f32_from_s32(y);
    return f32_add(f32_sqrt(f32_add(f32_multiply(a, a), f32_multiply(b, b))), f32_splat(0.5f));
}

/* An estimate r is right if r^2 - r < x^2 + y^2 <= r^2 + r, and otherwise one off. */
SIMD_INLINE vs32 corrected_length(vs32 x, vs32 y, vf32 estimate)
{
    vs32 r = s32_from_f32(estimate);
    vs32 excess = (vs32)((vu32)x * (vu32)x + (vu32)y * (vu32)y - (vu32)r * (vu32)r);
    return r + ((excess <= -r) & (r > 0)) - (excess > r);
}

SIMD_INLINE vs32 small_length(vs32 x, vs32 y)
{
    return corrected_length(x, y, estimate_length(x, y));
}

SIMD_INLINE vs32 any_length(vs32 x, vs32 y)
{
    vf32 estimate = estimate_length(x, y), largest = f32_splat(0x1p31f - 128);
    return s32_select(f32_less(largest, estimate), s32_splat(INT32_MAX),
                      corrected_length(x, y, f32_min(estimate, largest)));
}

SIMD_INLINE vs16 in_halves(vs16 x, vs16 y, vs32 (*function)(vs32, vs32))
{
    return s16_narrow(function(s16_widen_low(x), s16_widen_low(y)),
                      function(s16_widen_high(x), s16_widen_high(y)));
}

AC_ELEMENTWISE_KERNEL(l1_s16, vs16, 2, s16_add_saturated(short_size(x), short_size(y)))
AC_ELEMENTWISE_KERNEL(l2_s16, vs16, 2, in_halves(x, y, small_length))
AC_ELEMENTWISE_KERNEL(l1_s32, vs32, 2, taxicab(x, y))
AC_ELEMENTWISE_KERNEL(l2_s32, vs32, 2, any_length(x, y))

/* The angle of (|x|, |y|), rounded to steps of which a right angle has `right`. */
SIMD_INLINE vs32 quadrant_angle(vs32 x, vs32 y, int right)
{
    /* Abramowitz and Stegun 4.4.47, within 1.2e-5 radians on 0 to 1. */
    static const float arctangent[] = {0.0208351f, -0.0851330f, 0.1801410f, -0.3302995f,
                                       0.9998660f};
    vf32 a = f32_abs(f32_from_s32(x)), b = f32_abs(f32_from_s32(y));
    vf32 slope = f32_divide(f32_min(a, b), f32_max(f32_max(a, b), f32_splat(1)));
    vf32 radians = f32_multiply(
        slope, f32_polynomial(f32_multiply(slope, slope), arctangent, AC_COUNT(arctangent)));
    vs32 steps =
        s32_from_f32(f32_fma(f32_splat(0.5f), radians, f32_splat((float)(right / M_PI_2))));
    return s32_select(f32_less(a, b), right - steps, steps);
}

SIMD_INLINE vs32 signed_angle(vs32 x, vs32 y)
{
    vs32 angle = quadrant_angle(x, y, 64);
    angle = s32_select(x < 0, 128 - angle, angle);
    return s32_select(y < 0, -angle, angle) & 255;
}

SIMD_INLINE vs32 unsigned_angle(vs32 x, vs32 y)
{
    vs32 angle = quadrant_angle(x, y, 90);
    return s32_select((x ^ y) < 0, 180 - angle, angle);
}

/* Up to U16_LANES angles. */
SIMD_INLINE vs16 angles_at(const void *const *sources, size_t at, size_t count, bool is_short,
                           vs32 (*angle)(vs32, vs32))
{
    if (is_short)
        return in_halves(s16_load_first((const int16_t *)sources[0] + at, count),
                         s16_load_first((const int16_t *)sources[1] + at, count), angle);
    const int32_t *x = (const int32_t *)sources[0] + at, *y = (const int32_t *)sources[1] + at;
    vs32 low = angle(s32_load_first(x, count), s32_load_first(y, count));
    if (count <= F32_LANES)
        return s16_narrow(low, low);
    return s16_narrow(low, angle(s32_load_first(x + F32_LANES, count - F32_LANES),
                                 s32_load_first(y + F32_LANES, count - F32_LANES)));
}

#define PHASE_KERNEL(name, is_short, angle)                                                        \
    static void name(void *dst, const void *const *sources, size_t count, const void *params)      \
    {                                                                                              \
        (void)params;                                                                              \
        for (size_t at = 0; at < count; at += U16_LANES) {                                         \
            vs16 angles = angles_at(sources, at, count - at, is_short, angle);                     \
            if (count - at >= U16_LANES)                                                           \
                u8_store_first((uint8_t *)dst + at, u8_narrow(angles, angles), U16_LANES);         \
            else                                                                                   \
                u8_store_first((uint8_t *)dst + at, u8_narrow(angles, angles), count - at);        \
        }                                                                                          \
    }

PHASE_KERNEL(signed_s16, true, signed_angle)
PHASE_KERNEL(unsigned_s16, true, unsigned_angle)
PHASE_KERNEL(signed_s32, false, signed_angle)
PHASE_KERNEL(unsigned_s32, false, unsigned_angle)

const ac_polar_kernels AC_SIMD(ac_polar_table) = {
    .s16 = {l1_s16, l2_s16, signed_s16, unsigned_s16},
    .s32 = {l1_s32, l2_s32, signed_s32, unsigned_s32},
};
