/** @file
 * Gradients and edges.
 *
 * The gradient filters take [height,width] U8 images with 1 to 4 channels, of any size. `dx` is
 * right minus left and `dy` is bottom minus top, both unscaled and exact. Either may be NULL. */
#pragma once

#include <arm_compute/functions/filter.h>

AC_BEGIN_DECLARATIONS

/** [-1,0,1] along the axis, and no smoothing. S16. */
AC_API ac_status ac_derivative_configure(ac_tensor *src, ac_tensor *dx, ac_tensor *dy,
                                         const ac_filter_params *params, ac_function **function);

/** [-1,0,1] along the axis and [3,10,3] across it. S16. */
AC_API ac_status ac_scharr3x3_configure(ac_tensor *src, ac_tensor *dx, ac_tensor *dy,
                                        const ac_filter_params *params, ac_function **function);

/** [-1,0,1] along the axis and [1,2,1] across it. S16. */
AC_API ac_status ac_sobel3x3_configure(ac_tensor *src, ac_tensor *dx, ac_tensor *dy,
                                       const ac_filter_params *params, ac_function **function);

/** [-1,-2,0,2,1] along the axis and [1,4,6,4,1] across it. S16. */
AC_API ac_status ac_sobel5x5_configure(ac_tensor *src, ac_tensor *dx, ac_tensor *dy,
                                       const ac_filter_params *params, ac_function **function);

/** [-1,-4,-5,0,5,4,1] along the axis and [1,6,15,20,15,6,1] across it. S32. */
AC_API ac_status ac_sobel7x7_configure(ac_tensor *src, ac_tensor *dx, ac_tensor *dy,
                                       const ac_filter_params *params, ac_function **function);

typedef enum ac_gradient_norm {
    AC_GRADIENT_L1 = 0, /**< |dx| + |dy| */
    AC_GRADIENT_L2 = 1, /**< sqrt(dx^2 + dy^2) */
} ac_gradient_norm;

typedef struct ac_magnitude_params {
    ac_gradient_norm norm;
} ac_magnitude_params;

/** The length of each gradient, rounded to nearest and saturated. All three tensors have one shape,
 * and are S16 or S32. An L2 norm above 2^20 passes through floats, and is within a millionth of its
 * value. Works in place. */
AC_API ac_status ac_magnitude_configure(ac_tensor *dx, ac_tensor *dy, ac_tensor *dst,
                                        const ac_magnitude_params *params, ac_function **function);

typedef enum ac_phase_range {
    AC_PHASE_SIGNED = 0,   /**< 256 steps to the full turn. */
    AC_PHASE_UNSIGNED = 1, /**< Degrees from 0 to 180, less 180 where they are above that. */
} ac_phase_range;

typedef struct ac_phase_params {
    ac_phase_range range;
} ac_phase_params;

/** The angle of each S16 or S32 gradient from the x axis toward the y axis, as U8, and 0 where
 * there is none. It is rounded to nearest; within 0.001 of a tie, targets may differ. */
AC_API ac_status ac_phase_configure(ac_tensor *dx, ac_tensor *dy, ac_tensor *dst,
                                    const ac_phase_params *params, ac_function **function);

typedef struct ac_canny_edge_params {
    /** An edge has a magnitude above `upper_threshold`, or else above `lower_threshold` and a
     * neighbour that is an edge. The upper must be positive, and the lower must not exceed it. */
    int lower_threshold, upper_threshold;
    int gradient_size;     /**< Of the Sobel filter: 3, 5 or 7; 0 means 3. */
    ac_gradient_norm norm; /**< L2 is not rounded. */
    ac_border border;      /**< For the Sobel filter. */
    int border_value;      /**< 0 to 255, for AC_BORDER_CONSTANT. */
} ac_canny_edge_params;

/** Canny's edges of a U8 image, as 255 on 0, by OpenCV's rules. It does not blur first.
 *
 * Along its gradient, in one of four directions, an edge's magnitude exceeds that of the left or
 * upper neighbour and at least equals the other; on a diagonal it exceeds both. Magnitudes outside
 * the image are 0, and a pixel has eight neighbours. Gradients of size 7 are first rounded to
 * multiples of 16. */
AC_API ac_status ac_canny_edge_configure(ac_tensor *src, ac_tensor *dst,
                                         const ac_canny_edge_params *params,
                                         ac_function **function);

AC_END_DECLARATIONS
