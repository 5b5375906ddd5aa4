/** @file
 * Matrix products. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_gemm_params {
    float alpha; /**< 0 means 1. */
    float beta;  /**< Must not be 0 if there is a c. */
    bool transpose_a, transpose_b;
    ac_activation activation;
} ac_gemm_params;

/** dst = activation(alpha x a x b + beta x c), in F32 or F16.
 *
 * After transposing, @p a is [M,K] and @p b is [K,N]. @p c broadcasts to [M,N], or is NULL. A
 * constant @p b is packed only once. */
AC_API ac_status ac_gemm_configure(ac_tensor *a, ac_tensor *b, ac_tensor *c, ac_tensor *dst,
                                   const ac_gemm_params *params, ac_function **function);

typedef struct ac_matmul_params {
    float alpha; /**< 0 means 1. */
    ac_activation activation;
} ac_matmul_params;

/** dst = activation(alpha x a x b) for each matrix of a batch, in F32 or F16, as NumPy's matmul.
 *
 * @p a is [...,M,K] and @p b is [...,K,N], and the axes before those broadcast. An @p a of [K] is
 * one row and a @p b of [K] one column, and @p dst lacks that axis. To transpose a factor, pass a
 * permuted view. A constant @p b is packed only once. */
AC_API ac_status ac_matmul_configure(ac_tensor *a, ac_tensor *b, ac_tensor *dst,
                                     const ac_matmul_params *params, ac_function **function);

typedef struct ac_fully_connected_params {
    ac_activation activation;
    /** As in ac_convolution_params. */
    float sum_scale;
    int sum_zero_point;
} ac_fully_connected_params;

/** dst = activation(src x transpose(weights) + bias + residual), in F32 or F16.
 *
 * @p weights is [N,K], as in PyTorch. A @p src of [...,K] gives [...,N]. Otherwise all its axes but
 * the first are flattened, in their order, to K values, and give [batch,N]. @p bias is [N] and
 * @p residual is like @p dst; either may be NULL.
 *
 * It is also quantised, under the rules of ac_convolution_configure(). */
AC_API ac_status ac_fully_connected_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *bias,
                                              ac_tensor *residual, ac_tensor *dst,
                                              const ac_fully_connected_params *params,
                                              ac_function **function);

AC_END_DECLARATIONS
