#include "backends/cpu/elementwise_simd.h"
#include "ops/neural/batch_normalization/batch_normalization.h"

AC_ELEMENTWISE_KERNEL(scale_and_shift, vf32, 3, f32_fma(z, x, y))

const ac_batch_normalization_kernels AC_SIMD(ac_batch_normalization_table) = {scale_and_shift};
