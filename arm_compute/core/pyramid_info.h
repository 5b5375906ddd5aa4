/** @file
 * The sizes of an image pyramid's levels. */
#pragma once

#include <arm_compute/core/tensor_info.h>

AC_BEGIN_DECLARATIONS

#define AC_MAX_PYRAMID_LEVELS 32
#define AC_PYRAMID_SCALE_HALF 0.5f
#define AC_PYRAMID_SCALE_ORB 0.8408964152537146f /**< 2^(-1/4) */

typedef struct ac_pyramid_info {
    int levels;          /**< 1 to AC_MAX_PYRAMID_LEVELS. */
    float scale;         /**< Between 0 and 1; 0 means half. */
    ac_tensor_info base; /**< Level 0, an image. Every level has its format and padding. */
} ac_pyramid_info;

AC_API ac_status ac_pyramid_info_validate(const ac_pyramid_info *info);

/** The info of one level of a valid pyramid.
 *
 * A size is max(1, trunc((previous + 1) x scale)), in 32-bit floats. With the ORB scale, levels 1
 * to 3 are ceil(base x scale^level), and ceil(base / 2) is the base of the next four. */
AC_API ac_tensor_info ac_pyramid_info_level(const ac_pyramid_info *info, int level);

AC_END_DECLARATIONS
