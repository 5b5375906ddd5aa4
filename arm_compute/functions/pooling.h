/** @file
 * Two-dimensional pooling. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef enum ac_pooling_kind {
    /** Padding is ignored. A NaN in the window gives NaN, as it does for the other kinds. */
    AC_POOLING_MAX = 0,
    AC_POOLING_AVERAGE = 1,
    AC_POOLING_L2 = 2, /**< The square root of the average of the squares. */
} ac_pooling_kind;

/** Pairs are y, then x. */
typedef struct ac_pooling_params {
    ac_pooling_kind kind;
    int size[2];     /**< 0 means the input's, which gives global pooling. */
    int stride[2];   /**< 0 means 1. */
    int dilation[2]; /**< 0 means 1. */
    ac_padding padding;
    bool include_padding; /**< Averages count the padding, as zeros. */
    bool round_up;        /**< Adds a last, partial window, unless it starts beyond the input. */
} ac_pooling_params;

/** Pools each channel of an F32 or F16 tensor of rank 4, in either layout. Sizes follow as for
 * convolution. A window that holds only padding gives a maximum of -infinity, and an average of 0.
 *
 * QASYMM8 and QASYMM8_SIGNED have maxima and averages, of up to 2^23 values. dst is of either type,
 * with src's quantisation if it has no info. The largest, or the exact sum, of src less its zero
 * point is requantised (quantization.h). The multiplier is the F32 product of src's scale / dst's
 * scale / rows counted, and 1 / columns counted. The maximum of no values is src's lowest. */
AC_API ac_status ac_pooling_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_pooling_params *params, ac_function **function);

AC_END_DECLARATIONS
