/** @file
 * Marks on any tensor that image.h takes as an image. Coordinates are pixels from the top left.
 * Whatever lies outside the image is clipped; padding and a view's parent are never touched. */
#pragma once

#include <arm_compute/runtime/tensor.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_pen {
    uint8_t red, green, blue; /**< A grey image gets their luma. */
    int thickness;            /**< In pixels; the default is 1. */
} ac_pen;

/** The outermost pixels of the rectangle; a thick outline grows inwards. */
AC_API ac_status ac_draw_rectangle(ac_tensor *image, ac_rectangle rectangle, ac_pen pen);

/** A square of the pen's thickness, centred on the nearest pixel. */
AC_API ac_status ac_draw_point(ac_tensor *image, float x, float y, ac_pen pen);

/** A line with a head at its end. Coordinates must be finite. */
AC_API ac_status ac_draw_arrow(ac_tensor *image, float from_x, float from_y, float to_x, float to_y,
                               ac_pen pen);

AC_END_DECLARATIONS
