#include "backends/cpu/elementwise_simd.h"
#include "ops/neural/snake/snake.h"
#include "simd/trigonometry.h"

/* The square has a period of pi and no sign, so one polynomial serves every angle. Up to
 * LARGEST_SHORT the multiple of pi is taken off exactly enough in floats. */
#define LARGEST_SHORT 1024.f

enum { VECTORS = 4, STEP = VECTORS * F32_LANES };

/* Turns angles into their sines, or the negatives of those. */
SIMD_INLINE void short_sines(vf32 *r, int count)
{
    /* (sin r / r - 1) / r^2 in r^2, for r up to pi / 2. */
    static const float series[] = {1.f / 6227020800, -1.f / 39916800, 1.f / 362880,
                                   -1.f / 5040,      1.f / 120,       -1.f / 6};
    vf32 rounder = f32_splat(0x1.8p23f), halves[VECTORS], squares[VECTORS], sums[VECTORS];
    EACH (v, count)
        halves[v] = f32_fma(rounder, r[v], f32_splat(0.318309886f));
    EACH (v, count)
        halves[v] = f32_subtract(halves[v], rounder);
    /* pi in two parts, the first so short that its product is exact. */
    EACH (v, count)
        r[v] = f32_fma(r[v], halves[v], f32_splat(-0x1.9220p1f));
    EACH (v, count)
        r[v] = f32_fma(r[v], halves[v], f32_splat(8.90891021e-6f));
    EACH (v, count) {
        squares[v] = f32_multiply(r[v], r[v]);
        sums[v] = f32_splat(series[0]);
    }
    EACH (term, 5)
        EACH (v, count)
            sums[v] = f32_fma(f32_splat(series[term + 1]), sums[v], squares[v]);
    EACH (v, count)
        r[v] = f32_fma(r[v], f32_multiply(r[v], squares[v]), sums[v]);
}

/* Apart, so that the usual path keeps its constants in registers. */
__attribute__((noinline, cold)) static vf32 any_sine(vf32 angle)
{
    return f32_sin(angle);
}

SIMD_INLINE vf32 snake_of(vf32 x, vf32 frequency, vf32 gain)
{
    vf32 angle = f32_multiply(x, frequency), sine = angle;
    short_sines(&sine, 1);
    vs32 is_large = f32_less(f32_splat(LARGEST_SHORT), f32_abs(angle));
    if (__builtin_expect(simd_any((vu8)is_large), 0))
        sine = f32_select(is_large, any_sine(angle), sine);
    return f32_fma(x, gain, f32_multiply(sine, sine));
}

AC_ELEMENTWISE_KERNEL(snake_by_vector, vf32, 3, snake_of(x, y, z))

/* An in-order core would wait for each step of one polynomial, so several run side by side. From
 * the first large angle on, the kernel above takes over. */
static void snake(void *results, const void *const *sources, size_t count, const void *params)
{
    const float *src = sources[0], *frequency = sources[1], *gain = sources[2];
    float *dst = results;
    for (; count >= STEP;
         count -= STEP, src += STEP, frequency += STEP, gain += STEP, dst += STEP) {
        vf32 x[VECTORS], sines[VECTORS];
        vs32 is_large = {0};
        EACH (v, VECTORS) {
            x[v] = f32_load(src + v * F32_LANES);
            sines[v] = f32_multiply(x[v], f32_load(frequency + v * F32_LANES));
            is_large |= f32_less(f32_splat(LARGEST_SHORT), f32_abs(sines[v]));
        }
        if (simd_any((vu8)is_large))
            break;
        short_sines(sines, VECTORS);
        EACH (v, VECTORS)
            x[v] = f32_fma(x[v], f32_load(gain + v * F32_LANES), f32_multiply(sines[v], sines[v]));
        EACH (v, VECTORS)
            f32_store(dst + v * F32_LANES, x[v]);
    }
    snake_by_vector(dst, (const void *[]){src, frequency, gain}, count, params);
}

ac_elementwise_kernel *const AC_SIMD(ac_snake_f32) = snake;
