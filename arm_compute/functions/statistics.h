/** @file
 * Statistics of [height,width] images of one channel, with fewer than 2^31 pixels. They take in
 * every pixel: to leave out an undefined margin, give them a view of the valid region. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_histogram_params {
    int bins;   /**< Up to 256. 0 means dst's, or else one for each value of the range. */
    int offset; /**< The lowest value that counts. */
    int range;  /**< How many values count, up to 256. 0 means all from the offset on. */
} ac_histogram_params;

/** Counts each pixel v of a U8 image in bin floor((v - offset) x bins / range) of a U32 [bins].
 * Values outside the range are ignored. */
AC_API ac_status ac_histogram_configure(ac_tensor *src, ac_tensor *dst,
                                        const ac_histogram_params *params, ac_function **function);

/** Spreads the values of a U8 image evenly from 0 to 255, with the same result as OpenCV. An image
 * of one value stays as it is. It works in place. */
AC_API ac_status ac_equalize_histogram_configure(ac_tensor *src, ac_tensor *dst,
                                                 ac_function **function);

/** dst[y,x] is the sum of a U8 src over rows 0 to y and columns 0 to x, as U32. Above 16.8 million
 * pixels it can wrap around, which leaves the sum of any smaller box right. */
AC_API ac_status ac_integral_image_configure(ac_tensor *src, ac_tensor *dst,
                                             ac_function **function);

/** The mean and the population's standard deviation of a U8 image, from exact sums. Each is
 * F32 [1], and @p std_dev may be NULL. */
AC_API ac_status ac_mean_std_dev_configure(ac_tensor *src, ac_tensor *mean, ac_tensor *std_dev,
                                           ac_function **function);

typedef struct ac_min_max_location_params {
    int capacity; /**< Of each list. 0 means the list's own, or 4096 if it has no info. */
} ac_min_max_location_params;

/** @p extremes becomes [2] in the type of src, which is U8, S16 or F32: the minimum and the
 * maximum. -0 counts as 0 and NaN is ignored, so that nothing but NaN gives infinity and -infinity.
 *
 * @p minima is F32 [capacity,2], and gets x and y of the first pixels in raster order that have the
 * minimum; its other rows are zero. @p minima_count is S32 [2]: how many are stored, and how many
 * there are. Both are given or both NULL. The same holds for the maxima. */
AC_API ac_status ac_min_max_location_configure(ac_tensor *src, ac_tensor *extremes,
                                               ac_tensor *minima, ac_tensor *minima_count,
                                               ac_tensor *maxima, ac_tensor *maxima_count,
                                               const ac_min_max_location_params *params,
                                               ac_function **function);

AC_END_DECLARATIONS
