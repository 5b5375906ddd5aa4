/** @file
 * Two-dimensional convolution, as neural networks define it: a correlation. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** Pairs are y, then x. */
typedef struct ac_convolution_params {
    int stride[2];      /**< 0 means 1. */
    int dilation[2];    /**< 0 means 1. */
    ac_padding padding; /**< Of zeros. */
    int groups;         /**< 0 means 1. It divides the input and the output channels. */
    ac_activation activation;
} ac_convolution_params;

/** dst = activation(src * weights + bias + residual), in F32.
 *
 * Each rank-4 tensor has its own layout, and @p dst has that of @p src. The output's height is
 * floor((top + height + bottom - dilation x (kernel height - 1) - 1) / stride) + 1.
 *
 * @param weights  [O,H,W,I] in NHWC, or [O,I,H,W] in NCHW, with I = input channels / groups. Mark
 *                 them and the bias constant, or they are packed again for each run.
 * @param bias     [O], or NULL.
 * @param residual Like @p dst, or NULL. */
AC_API ac_status ac_convolution_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *bias,
                                          ac_tensor *residual, ac_tensor *dst,
                                          const ac_convolution_params *params,
                                          ac_function **function);

AC_END_DECLARATIONS
