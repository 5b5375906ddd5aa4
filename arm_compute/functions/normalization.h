/** @file
 * Normalisations other than batch normalisation. All tensors are F32, or all F16.
 *
 * A variance is the mean square of the distances from the mean, so it stays accurate where the mean
 * is far larger than the spread. All but ac_normalization_configure() work in place. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_layer_normalization_params {
    float epsilon; /**< 0 means 1e-5. */
    ac_list axis;  /**< The first of the normalised axes; none means the last. */
    bool rms;      /**< Takes the mean to be 0, which is RMS normalisation. */
} ac_layer_normalization_params;

/** dst = (src - mean) / sqrt(variance + epsilon) x scale + bias, over all the axes from one on.
 *
 * @p scale and @p bias have the shape of those axes, or are NULL. The outputs @p mean and
 * @p inverse_deviation have the shape of @p src with those axes as 1, or are NULL. */
AC_API ac_status ac_layer_normalization_configure(ac_tensor *src, ac_tensor *scale, ac_tensor *bias,
                                                  ac_tensor *dst, ac_tensor *mean,
                                                  ac_tensor *inverse_deviation,
                                                  const ac_layer_normalization_params *params,
                                                  ac_function **function);

typedef struct ac_group_normalization_params {
    float epsilon; /**< 0 means 1e-5. */
    ac_activation activation;
    int groups; /**< Must divide the channels; 0 means 1. */
} ac_group_normalization_params;

/** The same formula, over each group of neighbouring channels of each item of the batch.
 *
 * @p src has rank 2 or more; its channels are the last axis in NHWC, and axis 1 in NCHW. @p scale
 * and @p bias are [channels], or have the rank of @p src with 1 on the other axes, or are NULL. */
AC_API ac_status ac_group_normalization_configure(ac_tensor *src, ac_tensor *scale, ac_tensor *bias,
                                                  ac_tensor *dst,
                                                  const ac_group_normalization_params *params,
                                                  ac_function **function);

typedef struct ac_instance_normalization_params {
    float epsilon; /**< 0 means 1e-5. */
    ac_activation activation;
} ac_instance_normalization_params;

/** Group normalisation with each channel as a group. */
AC_API ac_status ac_instance_normalization_configure(ac_tensor *src, ac_tensor *scale,
                                                     ac_tensor *bias, ac_tensor *dst,
                                                     const ac_instance_normalization_params *params,
                                                     ac_function **function);

typedef struct ac_mean_std_dev_normalization_params {
    float epsilon; /**< 0 means 1e-8. */
} ac_mean_std_dev_normalization_params;

/** dst = (src - mean) / sqrt(variance + epsilon), along the last axis. */
AC_API ac_status ac_mean_std_dev_normalization_configure(
    ac_tensor *src, ac_tensor *dst, const ac_mean_std_dev_normalization_params *params,
    ac_function **function);

typedef struct ac_l2_normalize_params {
    float epsilon; /**< 0 means 1e-12. */
    ac_list axis;  /**< One axis; none means the last. */
} ac_l2_normalize_params;

/** dst = src / sqrt(max(sum of squares, epsilon)), along an axis. */
AC_API ac_status ac_l2_normalize_configure(ac_tensor *src, ac_tensor *dst,
                                           const ac_l2_normalize_params *params,
                                           ac_function **function);

typedef enum ac_normalization_kind {
    AC_NORMALIZATION_CROSS_MAP = 0, /**< `size` channels of one pixel */
    AC_NORMALIZATION_IN_MAP_1D = 1, /**< `size` pixels of a row, in one channel */
    AC_NORMALIZATION_IN_MAP_2D = 2, /**< `size` x `size` pixels, in one channel */
} ac_normalization_kind;

/** `size` and `beta` have no defaults. GoogLeNet's are 5 and 0.75. */
typedef struct ac_normalization_params {
    ac_normalization_kind kind;
    int size;           /**< An even window reaches one further forwards than backwards. */
    float alpha, kappa; /**< Not negative; 0 means 1e-4 and 1. */
    float beta;         /**< Positive. */
    bool unscaled;      /**< Does not divide alpha by the number of values in a whole window. */
} ac_normalization_params;

/** Local response normalisation of a rank-4 tensor:
 * dst = src / (kappa + alpha x the mean square in a window)^beta, with zeros beyond the edges. */
AC_API ac_status ac_normalization_configure(ac_tensor *src, ac_tensor *dst,
                                            const ac_normalization_params *params,
                                            ac_function **function);

/** dst = (src - mean) / deviation, for each channel. The channels of @p src are the last axis in
 * NHWC, and axis 1 in NCHW. The others are [channels]. */
AC_API ac_status ac_normalize_planar_yuv_configure(ac_tensor *src, ac_tensor *mean,
                                                   ac_tensor *deviation, ac_tensor *dst,
                                                   ac_function **function);

AC_END_DECLARATIONS
