/** @file
 * Colour conversion, and taking images apart and together.
 *
 * Any size works. Subsampled chroma rounds up, except that a YUYV422 or UYVY422 row of odd width
 * has no room for its last V: that pixel uses the V before it, or 128 if there is none.
 *
 * Android's YUV_420_888 is AC_FORMAT_IYUV through ac_tensor_wrap_planes(). Where its U and V planes
 * are interleaved, a CPU reads and writes them as fast as NV12. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** The weights of red, green and blue in luma. */
typedef enum ac_color_standard {
    /** BT.709 in color_convert, as in the Arm Compute Library, and BT.601 in preprocess. */
    AC_COLOR_DEFAULT = 0,
    AC_COLOR_BT601 = 1, /**< 0.299, 0.587, 0.114: JPEG, most phone cameras, OpenCV and Pillow. */
    AC_COLOR_BT709 = 2, /**< 0.2126, 0.7152, 0.0722: HD video. */
} ac_color_standard;

/** The range of YUV images. RGB and grey always use 0 to 255. */
typedef enum ac_color_range {
    AC_COLOR_RANGE_FULL = 0,
    AC_COLOR_RANGE_LIMITED = 1, /**< Y from 16 to 235, and U and V from 16 to 240, as in video. */
} ac_color_range;

typedef struct ac_color_convert_params {
    ac_format format;           /**< AC_FORMAT_UNKNOWN means dst's. */
    ac_color_standard standard; /**< BT.709 by default. */
    ac_color_range range;
} ac_color_convert_params;

/** Converts between any two of U8 (grey), RGB888, RGBA8888 and the six YUV formats.
 *
 * Results are within 0.55 of the exact value, and saturate. Chroma is subsampled as the mean of two
 * or four pixels, and repeated on the way back. Grey is luma. A new alpha is 255. */
AC_API ac_status ac_color_convert_configure(ac_tensor *src, ac_tensor *dst,
                                            const ac_color_convert_params *params,
                                            ac_function **function);

/** By number or by name. The channels of every YUV format are numbered Y, U, V. */
typedef enum ac_channel {
    AC_CHANNEL_0 = 0,
    AC_CHANNEL_1 = 1,
    AC_CHANNEL_2 = 2,
    AC_CHANNEL_3 = 3,
    AC_CHANNEL_R = 4,
    AC_CHANNEL_G = 5,
    AC_CHANNEL_B = 6,
    AC_CHANNEL_A = 7,
    AC_CHANNEL_Y = 8,
    AC_CHANNEL_U = 9,
    AC_CHANNEL_V = 10,
} ac_channel;

typedef struct ac_channel_extract_params {
    ac_channel channel;
} ac_channel_extract_params;

/** One channel of a U8, UV88, RGB, RGBA or YUV image, as a U8 image of that channel's own size. */
AC_API ac_status ac_channel_extract_configure(ac_tensor *src, ac_tensor *dst,
                                              const ac_channel_extract_params *params,
                                              ac_function **function);

typedef struct ac_channel_combine_params {
    /** AC_FORMAT_UNKNOWN means dst's, or else UV88, RGB888 or RGBA8888 by the number of inputs. */
    ac_format format;
} ac_channel_combine_params;

/** The reverse of ac_channel_extract_configure(). The channels that a format lacks are NULL. */
AC_API ac_status ac_channel_combine_configure(ac_tensor *first, ac_tensor *second, ac_tensor *third,
                                              ac_tensor *fourth, ac_tensor *dst,
                                              const ac_channel_combine_params *params,
                                              ac_function **function);

AC_END_DECLARATIONS
