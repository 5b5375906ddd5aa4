/** @file
 * Filters over the neighbourhood of each pixel.
 *
 * They take [height,width] U8 images with 1 to 4 channels, of any size, and filter each channel.
 * None works in place. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_filter_params {
    ac_border border;
    int border_value; /**< 0 to 255, for AC_BORDER_CONSTANT. */
} ac_filter_params;

/** Weights [1,4,6,4,1] on both axes, and one division by 256 that truncates. */
AC_API ac_status ac_gaussian5x5_configure(ac_tensor *src, ac_tensor *dst,
                                          const ac_filter_params *params, ac_function **function);

AC_END_DECLARATIONS
