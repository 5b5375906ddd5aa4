#include "backends/cpu/elementwise_simd.h"
#include "ops/neural/snake/snake.h"
#include "simd/trigonometry.h"

/* The square has a period of pi and no sign, so one polynomial serves every angle. Up to
 * LARGEST_SHORT the multiple of pi is taken off exactly enough in floats. */
#define LARGEST_SHORT 1024.f

SIMD_INLINE vf32 short_sine(vf32 angle)
{
    /* (sin r / r - 1) / r^2 in r^2, for r up to pi / 2. */
    static const float series[] = {1.f / 6227020800, -1.f / 39916800, 1.f / 362880,
                                   -1.f / 5040,      1.f / 120,       -1.f / 6};
    vf32 rounder = f32_splat(0x1.8p23f);
    vf32 halves = f32_subtract(f32_fma(rounder, angle, f32_splat(0.318309886f)), rounder);
    /* pi in two parts, the first so short that its product is exact. */
    vf32 r = f32_fma(angle, halves, f32_splat(-0x1.9220p1f));
    r = f32_fma(r, halves, f32_splat(8.90891021e-6f));
    vf32 square = f32_multiply(r, r);
    return f32_fma(r, f32_multiply(r, square), f32_polynomial(square, series, 6));
}

/* Apart, so that the usual path keeps its constants in registers. */
__attribute__((noinline, cold)) static vf32 any_sine(vf32 angle)
{
    return f32_sin(angle);
}

SIMD_INLINE vf32 snake_of(vf32 x, vf32 frequency, vf32 gain)
{
    vf32 angle = f32_multiply(x, frequency), sine = short_sine(angle);
    vs32 is_large = f32_less(f32_splat(LARGEST_SHORT), f32_abs(angle));
    if (__builtin_expect(simd_any((vu8)is_large), 0))
        sine = f32_select(is_large, any_sine(angle), sine);
    return f32_fma(x, gain, f32_multiply(sine, sine));
}

AC_ELEMENTWISE_KERNEL(snake, vf32, 3, snake_of(x, y, z))

ac_elementwise_kernel *const AC_SIMD(ac_snake_f32) = snake;
