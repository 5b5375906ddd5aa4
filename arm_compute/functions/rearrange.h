/** @file
 * Copying a tensor, or a part of it, with its axes reordered, reversed or repeated.
 *
 * These take any type and any number of channels, keep the quantisation and the layout, and count
 * negative axes from the end. "May be a view" means that a @p dst without an info becomes a view of
 * @p src, and that running then does nothing; give @p dst an info to get a copy. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** Copies between any strides and padding. It also takes YUV images. */
AC_API ac_status ac_copy_configure(ac_tensor *src, ac_tensor *dst, ac_function **function);

typedef struct ac_permute_params {
    ac_list order; /**< Axis i of dst is axis order[i] of src. None reverses the axes. */
} ac_permute_params;

/** NumPy's transpose. From NCHW to NHWC the order is 0, 2, 3, 1; give @p dst an info that says so.
 * It may be a view. */
AC_API ac_status ac_permute_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_permute_params *params, ac_function **function);

/** Exchanges the last two axes. It may be a view. */
AC_API ac_status ac_transpose_configure(ac_tensor *src, ac_tensor *dst, ac_function **function);

/** Each list that is given has one value for each sliced axis. */
typedef struct ac_slice_params {
    ac_list starts; /**< None starts at the edge from which the step leads in. */
    ac_list ends;   /**< Excluded. None runs to the other edge, as INT64_MAX or INT64_MIN does. */
    ac_list steps;  /**< Not 0. None means 1. */
    ac_list axes;   /**< None means 0, 1, 2 and so on. */
} ac_slice_params;

/** src[start:end:step], as ONNX defines it: negative positions count from the end, and all are then
 * clamped to the axis. It may be a view, unless a step is negative. */
AC_API ac_status ac_slice_configure(ac_tensor *src, ac_tensor *dst, const ac_slice_params *params,
                                    ac_function **function);

typedef struct ac_reverse_params {
    ac_list axes; /**< None means all. */
} ac_reverse_params;

/** Reverses the order of the elements along some axes. */
AC_API ac_status ac_reverse_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_reverse_params *params, ac_function **function);

typedef struct ac_tile_params {
    ac_list repeats; /**< One for each axis. */
} ac_tile_params;

/** Repeats the whole of @p src along each axis. */
AC_API ac_status ac_tile_configure(ac_tensor *src, ac_tensor *dst, const ac_tile_params *params,
                                   ac_function **function);

typedef struct ac_broadcast_params {
    ac_list shape; /**< None means dst's, if it has one. */
} ac_broadcast_params;

/** ONNX's Expand: @p dst has the shape to which @p src and the given one broadcast, as in NumPy. */
AC_API ac_status ac_broadcast_configure(ac_tensor *src, ac_tensor *dst,
                                        const ac_broadcast_params *params, ac_function **function);

AC_END_DECLARATIONS
