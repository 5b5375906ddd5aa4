#include "backends/cpu/elementwise_simd.h"
#include "ops/neural/quantization/quantization.h"
#include "ops/quantized_common/layer_simd.h"

typedef struct ac_quantization_constants constants;

SIMD_INLINE vs32 rounded(vf32 centered)
{
    return s32_round_centered((vf32)((vs32)centered & f32_equal(centered, centered)));
}

AC_ELEMENTWISE_KERNEL_WITH(quantize, vf32, 2, constants,
                           s32_into_range(rounded(f32_multiply(x, y)), p.range))
AC_ELEMENTWISE_KERNEL_WITH(dequantize, vs32, 2, constants,
                           f32_multiply(f32_from_s32(x - p.range.zero_point), (vf32)y))

/* The lanes beyond a tail are zero, which is no multiplier. */
SIMD_INLINE vs32 requantized(vs32 sums, vs32 multipliers)
{
    vs32 usable = s32_max(multipliers, (vs32)f32_splat(0x1p-32f));
    return s32_requantize(sums, fixed_multiplier_of((vf32)usable));
}

AC_ELEMENTWISE_KERNEL_WITH(requantize, vs32, 3, constants,
                           s32_into_range(requantized(s32_add_wrapping(x, (z & p.bias_mask)), y),
                                          p.range))

const ac_quantization_kernels AC_SIMD(ac_quantizers) = {{quantize, dequantize, requantize}};
