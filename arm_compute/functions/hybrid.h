/** @file
 * Layers whose values are floats and whose weights are quantised. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/core/row_quantization.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_hybrid_fully_connected_params {
    int bits;       /**< Of a weight: 4 or 8. 0 means 8. */
    int block_size; /**< The weights of a column that share a scale: a multiple of 16, or 0 for all.
                     */
    ac_row_quantization rows;
    ac_activation activation;
} ac_hybrid_fully_connected_params;

/** dst = activation(src x transpose(w) + bias + residual), where
 * w[n,k] = scales[n,b] x (weights[n,k] - zero_points[n,b]) and b = k / block_size.
 *
 * @p src is F32 [...,K], and @p dst is [...,N]. A column has B = ceil(K / block_size) blocks.
 *
 * @p weights is U8 or S8. With 8 bits it is [N,K]. With 4 bits it is [N,ceil(K / 2)], and a byte
 * holds two values, the first in its low half: 0 to 15 in U8, and -8 to 7 in S8. Its rows may also
 * be padded to whole blocks, as those of ONNX Runtime's MatMulNBits are.
 *
 * @p scales is F32 or F16: [N,B], or [N] if B is 1, or a single value for all, as [1] or a scalar.
 *
 * @p zero_points has the type of the weights, and the same choice of shapes. With 4 bits it is
 * packed like them, so [N,ceil(B / 2)]; a single value is the low half of its byte. NULL means the
 * middle of the range: 0 in S8, and 8 or 128 in U8.
 *
 * @p bias is F32 [N] and @p residual is like @p dst; either may be NULL.
 *
 * With quantised rows, 8 bits, one block and a K of up to 32,768, the sum over K is an exact
 * integer, which is then multiplied by the product of the two scales. Any other sum is F32, in no
 * particular order. Constant weights are packed only once, and keep their number of bits. */
AC_API ac_status ac_hybrid_fully_connected_configure(ac_tensor *src, ac_tensor *weights,
                                                     ac_tensor *scales, ac_tensor *zero_points,
                                                     ac_tensor *bias, ac_tensor *residual,
                                                     ac_tensor *dst,
                                                     const ac_hybrid_fully_connected_params *params,
                                                     ac_function **function);

typedef struct ac_gather_dequantized_params {
    int bits, block_size; /**< As for ac_hybrid_fully_connected_configure(). */
    int depth;            /**< K. 0 means all the values that a row of the weights holds. */
} ac_gather_dequantized_params;

/** dst[...,k] = w[indices[...],k]: looks up rows of a quantised table, such as embeddings, and
 * dequantises only those.
 *
 * w, @p weights, @p scales and @p zero_points are as above. @p indices is S32 or S64, and @p dst is
 * F32 with one more axis, of K. A negative index counts from the end, and one outside the table
 * fails as in ac_gather_configure(). */
AC_API ac_status ac_gather_dequantized_configure(ac_tensor *indices, ac_tensor *weights,
                                                 ac_tensor *scales, ac_tensor *zero_points,
                                                 ac_tensor *dst,
                                                 const ac_gather_dequantized_params *params,
                                                 ac_function **function);

/** Pairs are y, then x. */
typedef struct ac_hybrid_convolution_params {
    int stride[2];         /**< 0 means 1. */
    int dilation[2];       /**< 0 means 1. */
    ac_padding padding;    /**< Of the zero point of src. */
    int groups;            /**< 0 means 1. It divides the input and the output channels. */
    int weight_zero_point; /**< Of every channel, unless there are `zero_points`. */
    ac_activation activation;
} ac_hybrid_convolution_params;

/** The convolution of bytes whose scale and zero point only a run knows, such as the outputs of
 * ac_dynamic_quantization_configure(), into floats:
 *
 *     sums = (src - src_zero_point) * (weights - their zero point) + offsets
 *     dst = activation(sums x (src_scale x scales) + bias + residual)
 *
 * The sums are exact, have up to 32,768 products, and wrap around in S32. The rest is F32, and is
 * rounded after each step. Without @p scales, @p dst is the S32 sums themselves, as in ONNX's
 * ConvInteger; there is then no @p src_scale, @p bias, @p residual or activation.
 *
 * Shapes and layouts are those of ac_convolution_configure(), with O output channels. All inputs
 * but the first two may be NULL. Constant weights are packed only once, and stay bytes.
 *
 * @param src            U8 or S8.
 * @param weights        U8 or S8.
 * @param scales         F32 [O].
 * @param zero_points    [O] or one value, in the type of the weights. They cost a second pass over
 *                       @p src, which `weight_zero_point` does not.
 * @param bias           F32 [O].
 * @param residual       Like @p dst.
 * @param src_scale      One F32 value. NULL means 1.
 * @param src_zero_point One value, in the type of @p src. NULL means 0.
 * @param offsets        S32 [O]. */
AC_API ac_status ac_hybrid_convolution_configure(
    ac_tensor *src, ac_tensor *weights, ac_tensor *scales, ac_tensor *zero_points, ac_tensor *bias,
    ac_tensor *residual, ac_tensor *src_scale, ac_tensor *src_zero_point, ac_tensor *offsets,
    ac_tensor *dst, const ac_hybrid_convolution_params *params, ac_function **function);

AC_END_DECLARATIONS
