#include "backends/cpu/elementwise_simd.h"
#include "ops/math/arithmetic/arithmetic.h"

AC_ELEMENTWISE_KERNEL(add_f32, vf32, 2, f32_add(x, y))

const ac_arithmetic_kernels AC_SIMD(ac_arithmetic_table) = {
    .f32 = {[AC_ADD] = add_f32},
};
