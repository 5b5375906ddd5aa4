/** @file
 * From a camera frame or a photo to a network's input, in one pass. */
#pragma once

#include <arm_compute/functions/color.h>

AC_BEGIN_DECLARATIONS

/** The size to which the turned picture is resized. It is then centred on the output. */
typedef enum ac_fit {
    AC_FIT_STRETCH = 0, /**< The output's. */

    /** The smallest in proportion that covers the output's divided by `fraction`. Sizes and offsets
     * round as in torchvision: 224 and 0.875 are its Resize(256) and CenterCrop(224). */
    AC_FIT_CENTER_CROP = 1,

    /** The largest in proportion that fits, rounded to nearest. The bars are of `border_value`, and
     * the top or the left one is the thinner. */
    AC_FIT_LETTERBOX = 2,
} ac_fit;

typedef enum ac_channel_order {
    AC_ORDER_RGB = 0,
    AC_ORDER_BGR = 1,
    AC_ORDER_GRAY = 2, /**< One channel. */
} ac_channel_order;

typedef struct ac_preprocess_params {
    int height, width; /**< 0 means dst's. */
    ac_data_type type; /**< F32, F16 or U8. 0 means dst's, which may be quantised, or else F32. */
    ac_layout layout;  /**< A dst that is already NCHW needs none. */
    ac_channel_order order;

    ac_fit fit;
    float fraction;    /**< For AC_FIT_CENTER_CROP: 0.01 to 1, and 0 means 1. */
    int border_value;  /**< A pixel value, which is normalised like any other. */
    int quarter_turns; /**< Clockwise: -3 to 3. */
    bool antialias; /**< When shrinking, widens the filter to take in every pixel, as in Pillow. */

    /** dst = (pixel - mean) / deviation, in the order of dst's channels. A deviation of 0 means 1.
     * A first value alone serves every channel; to follow it with two real zeros, write -0.0f. */
    float mean[3], deviation[3];

    ac_color_standard standard; /**< For a YUV src, and for making grey. BT.601 by default. */
    ac_color_range range;

    /** 1 or 255: pixels run from 0 to this when the mean and the deviation apply. If it is 0, the
     * sizes of those tell, where a mean of 0 and a deviation of 1 do not count:
     *
     * | Mean and deviation                             | Pixels run to |
     * |------------------------------------------------|---------------|
     * | None, or all above 1, such as 127.5 and 127.5  | 255           |
     * | All up to 1, such as 0.485 and 0.229           | 1             |
     * | Some of each, such as 0.5 and 255              | Refused       | */
    int pixel_range;
} ac_preprocess_params;

/** Crops, turns, resizes and normalises a grey, RGB, RGBA or YUV image into [1,height,width,3] or
 * [1,3,height,width]. Alpha is ignored, and a side has at most 65,536 pixels.
 *
 * @p crop is NULL, or S32 [4] with x, y, width and height in the pixels of @p src, and may change
 * between runs. It is cut to the image; if nothing is left, all of dst is border.
 *
 * Colours are those that ac_color_convert_configure() gives for the same standard. Resizing is
 * bilinear between pixel centres, and rounds to whole pixel values after each axis, so it is within
 * 1 of Pillow's.
 *
 * A quantised @p dst comes with an info. The normalised value is divided by its scale and rounded
 * to nearest even. If dst cannot hold half of 255, it needs a mean, a deviation or a range. */
AC_API ac_status ac_preprocess_configure(ac_tensor *src, ac_tensor *crop, ac_tensor *dst,
                                         const ac_preprocess_params *params,
                                         ac_function **function);

AC_END_DECLARATIONS
