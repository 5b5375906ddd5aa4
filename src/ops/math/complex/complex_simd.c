#include "backends/cpu/elementwise_simd.h"
#include "ops/math/complex/complex.h"

/* The real part is the low half of each lane. */
typedef uint64_t pairs __attribute__((vector_size(SIMD_BYTES)));

SIMD_INLINE vf32 product(pairs x, pairs y)
{
    pairs real = x << 32 | (x & UINT32_MAX), imaginary = x >> 32 | (x & ~(uint64_t)UINT32_MAX);
    pairs turned = (y << 32 | y >> 32) ^ 0x80000000u; /* y times i */
    return f32_fma(f32_multiply((vf32)real, (vf32)y), (vf32)imaginary, (vf32)turned);
}

AC_ELEMENTWISE_KERNEL(multiply, pairs, 2, product(x, y))

const ac_complex_kernels AC_SIMD(ac_complex_table) = {multiply};
