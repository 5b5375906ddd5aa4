/** @file
 * Resizing images. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** Output pixel x is taken at (x + o) x input size / output size - o. */
typedef enum ac_sampling {
    AC_SAMPLING_CENTER = 0,   /**< o = 0.5 */
    AC_SAMPLING_TOP_LEFT = 1, /**< o = 0 */
} ac_sampling;

typedef struct ac_scale_params {
    int height, width; /**< 0 means dst's. */
    ac_sampling sampling;
    ac_border border; /**< Undefined replicates, and leaves all of dst valid. */
    float border_value;
} ac_scale_params;

/** Scales a U8 image with 1 to 4 channels bilinearly. Positions are rounded to 1/256 of a pixel,
 * and the result once, to nearest. */
AC_API ac_status ac_scale_configure(ac_tensor *src, ac_tensor *dst, const ac_scale_params *params,
                                    ac_function **function);

AC_END_DECLARATIONS
