/** @file
 * Batch normalisation with trained statistics. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_batch_normalization_params {
    float epsilon; /**< 0 means 1e-5. */
    ac_activation activation;
} ac_batch_normalization_params;

/** dst = (src - mean) / sqrt(variance + epsilon) x gamma + beta, for each channel. Works in place.
 *
 * @p src is F32 or F16, of rank 2 or more; its channels are the last axis in NHWC, and axis 1 in
 * NCHW. The others are [channels], of either type. @p beta and @p gamma may be NULL, for 0 and 1.
 */
AC_API ac_status ac_batch_normalization_configure(ac_tensor *src, ac_tensor *mean,
                                                  ac_tensor *variance, ac_tensor *beta,
                                                  ac_tensor *gamma, ac_tensor *dst,
                                                  const ac_batch_normalization_params *params,
                                                  ac_function **function);

typedef struct ac_fuse_batch_normalization_params {
    float epsilon; /**< 0 means 1e-5. */
} ac_fuse_batch_normalization_params;

/** The weights and the bias of a layer that includes the batch normalisation after it. Graphs do
 * this by themselves.
 *
 * @p weights is F32 or F16, with the output channels as its first axis. The others are [channels],
 * and @p beta, @p gamma and @p bias may be NULL. */
AC_API ac_status ac_fuse_batch_normalization_configure(
    ac_tensor *weights, ac_tensor *mean, ac_tensor *variance, ac_tensor *beta, ac_tensor *gamma,
    ac_tensor *bias, ac_tensor *fused_weights, ac_tensor *fused_bias,
    const ac_fuse_batch_normalization_params *params, ac_function **function);

AC_END_DECLARATIONS
