#include "backends/cpu/elementwise_simd.h"
#include "ops/math/complex/complex.h"
#include "simd/trigonometry.h"

/* The real part is the low half of each lane. */
typedef uint64_t pairs __attribute__((vector_size(SIMD_BYTES)));

SIMD_INLINE vf32 product(pairs x, pairs y)
{
    pairs real = x << 32 | (x & UINT32_MAX), imaginary = x >> 32 | (x & ~(uint64_t)UINT32_MAX);
    pairs turned = (y << 32 | y >> 32) ^ 0x80000000u; /* y times i */
    return f32_fma(f32_multiply((vf32)real, (vf32)y), (vf32)imaginary, (vf32)turned);
}

AC_ELEMENTWISE_KERNEL(multiply, pairs, 2, product(x, y))

/* See angle.h. */
SIMD_INLINE vf32 angle_of(vf32 rise, vf32 run)
{
    vf32 zero = f32_splat(0);
    vs32 is_level = f32_equal(rise, zero);
    return f32_select(is_level & f32_equal(run, zero), zero,
                      f32_atan2(f32_select(is_level, zero, rise), run));
}

AC_ELEMENTWISE_KERNEL(angle, vf32, 2, angle_of(x, y))

const ac_complex_kernels AC_SIMD(ac_complex_table) = {multiply, angle};
