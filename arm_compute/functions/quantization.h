/** @file
 * To and from quantised tensors, and their integer matrix product.
 *
 * **Requantisation** turns an S32 sum into a quantised value, in the same way everywhere. The
 * multiplier is the sum's scale over the output's, rounded to F32 and to a multiple of 2^-53. The
 * exact product of the sum and the multiplier is rounded once, to nearest with ties up. The zero
 * point is added, and the result is clamped to the type and to the activation, which may be none,
 * ReLU or a clamp. Every instruction set and OpenCL give the same bytes.
 *
 * A sum has at most 32768 products, so it fits in S32. Adding a bias to it wraps around. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** What a quantised output is. Without a type, all three come from the info of `dst`. */
typedef struct ac_quantization_params {
    ac_data_type type;
    float scale;
    int zero_point;
} ac_quantization_params;

/** dst = src x (1 / scale) in F32, rounded to nearest even, plus the zero point, saturated. NaN
 * gives the zero point. `src` is F32 or F16. `dst` is of any quantised type, and may have a scale
 * for each index of any axis.
 *
 * A quantised `src` is dequantised and divided by the scale instead, once for each value that it
 * can hold. Then both have one scale. */
AC_API ac_status ac_quantization_configure(ac_tensor *src, ac_tensor *dst,
                                           const ac_quantization_params *params,
                                           ac_function **function);

typedef struct ac_dequantization_params {
    ac_data_type type; /**< F32 or F16. The default is the type of `dst`, or else F32. */
} ac_dequantization_params;

/** dst = scale x (src - zero point). `src` is of any quantised type, and may have a scale for each
 * index of any axis. */
AC_API ac_status ac_dequantization_configure(ac_tensor *src, ac_tensor *dst,
                                             const ac_dequantization_params *params,
                                             ac_function **function);

/** ONNX's DynamicQuantizeLinear: quantises F32 `src` by the range of its own values. With `low` and
 * `high` the least and the greatest of them and 0, in F32 and with ties rounded to even:
 *
 *     scale = (high - low) / 255, or 1 if that is below 2^-126
 *     zero_point = round(-low / scale)
 *     dst = round(src / scale) + zero_point, saturated
 *
 * `dst` is U8, `scale` an F32 scalar and `zero_point` a U8 scalar. An infinity or a NaN in `src`
 * makes the scale NaN, and everything else 0. */
AC_API ac_status ac_dynamic_quantization_configure(ac_tensor *src, ac_tensor *dst, ac_tensor *scale,
                                                   ac_tensor *zero_point, ac_function **function);

/** dst = (a - its zero point) x (b - its zero point) + bias, exactly.
 *
 * `a` is [...,K], QASYMM8 or QASYMM8_SIGNED. `b` is [K,N], of any 8-bit quantised type, and may
 * have a scale for each column; mark it constant to have it packed once. `bias` is S32 [N], or
 * NULL. `dst` is S32 [...,N]. If it is inferred and `b` has one scale, its scale is the product of
 * the two. */
AC_API ac_status ac_gemm_lowp_matrix_multiply_core_configure(ac_tensor *a, ac_tensor *b,
                                                             ac_tensor *bias, ac_tensor *dst,
                                                             ac_function **function);

typedef struct ac_gemm_lowp_output_stage_params {
    ac_quantization_params dst;
    float src_scale; /**< 0 means the scale, or the scales, of `src`. */
    ac_activation activation;
} ac_gemm_lowp_output_stage_params;

/** Requantises src + bias. `src` is S32 [...,N], and may have a scale for each of the N columns.
 * `bias` is S32 [N], or NULL. `dst` is of any quantised type, with one scale.
 *
 * For a fixed-point multiplier m and a right shift s, src_scale is dst's scale x m / 2^(31 + s). */
AC_API ac_status ac_gemm_lowp_output_stage_configure(ac_tensor *src, ac_tensor *bias,
                                                     ac_tensor *dst,
                                                     const ac_gemm_lowp_output_stage_params *params,
                                                     ac_function **function);

AC_END_DECLARATIONS
