/** @file
 * Tensors: allocated by the library, wrapped around the caller's memory, or views of another.
 *
 * Functions honour padding and strides, never need them, and touch no byte between elements. */
#pragma once

#include <arm_compute/core/tensor_info.h>
#include <arm_compute/runtime/context.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_tensor ac_tensor;

/** One plane of a camera frame. Its memory may end at its last pixel. */
typedef struct ac_plane {
    void *data;
    size_t bytes;
    size_t row_stride, pixel_stride; /**< In bytes; 0 means dense. */
} ac_plane;

typedef enum ac_access {
    AC_ACCESS_READ = 1,
    AC_ACCESS_WRITE = 2, /**< What is not written keeps its value. */
} ac_access;

/** @name Creating
 * @{ */

/** A tensor whose memory is allocated, and zeroed, at first use. With a NULL @p info, the first
 * function that is configured to write it gives it one. */
AC_API ac_status ac_tensor_create(ac_context *context, const ac_tensor_info *info,
                                  ac_tensor **tensor);

/** A tensor in the caller's memory, which must outlive its last use. @p data is the start of the
 * padding, if any, and is aligned to the data type; the memory may end at the last element.
 * Under OpenCL each run copies it to or from the device. */
AC_API ac_status ac_tensor_wrap(ac_context *context, const ac_tensor_info *info, void *data,
                                size_t bytes, ac_tensor **tensor);

/** Wraps an image whose planes lie apart. @p planes has ac_format_planes() entries. */
AC_API ac_status ac_tensor_wrap_planes(ac_context *context, const ac_tensor_info *info,
                                       const ac_plane *planes, ac_tensor **tensor);

/** A box of @p parent, in the same memory. Both lists have one value for each axis. */
AC_API ac_status ac_tensor_view(ac_tensor *parent, ac_list origin, ac_list shape, ac_tensor **view);

/** One plane of a YUV image. Plane 0 of any other tensor is all of it. */
AC_API ac_status ac_tensor_view_plane(ac_tensor *image, int plane, ac_tensor **view);

/** [H,W] with three channels as [H,W,3]. */
AC_API ac_status ac_tensor_view_channels_as_axis(ac_tensor *parent, ac_tensor **view);

/** [H,W,3] as [H,W] with three channels. Three or four U8 channels are RGB888 or RGBA8888. */
AC_API ac_status ac_tensor_view_axis_as_channels(ac_tensor *parent, ac_tensor **view);

/** The same memory as a tensor of @p context: an OpenCL context, or its ac_context_host(). */
AC_API ac_status ac_tensor_share(ac_tensor *tensor, ac_context *context, ac_tensor **shared);

/** Gives up the caller's reference. Functions and views that use the tensor keep it alive. It does
 * nothing to a graph's tensor or a pyramid's level, even after their owner is destroyed. */
AC_API void ac_tensor_destroy(ac_tensor *tensor);
/** @} */

/** Its type is AC_TYPE_UNKNOWN while the tensor waits for a function to infer it. */
AC_API const ac_tensor_info *ac_tensor_get_info(const ac_tensor *tensor);

AC_API ac_context *ac_tensor_context(const ac_tensor *tensor);

/** @name Memory
 * @{ */

/** Allocates now, and not at first use. */
AC_API ac_status ac_tensor_allocate(ac_tensor *tensor);

/** Points a wrapped tensor, and its views, at other memory with the same strides. */
AC_API ac_status ac_tensor_rebind(ac_tensor *tensor, void *data, size_t bytes);

/** As ac_tensor_rebind(), after ac_tensor_wrap_planes(). The strides must not change. */
AC_API ac_status ac_tensor_rebind_planes(ac_tensor *tensor, const ac_plane *planes);

/** Exchanges the memory of two tensors of equal info; their views and functions follow. */
AC_API ac_status ac_tensor_swap(ac_tensor *first, ac_tensor *second);

/** Promises that the values will not change once a function that reads them is prepared, so that
 * weights are packed only once. Writes fail from then on. */
AC_API ac_status ac_tensor_mark_constant(ac_tensor *tensor);
/** @} */

/** @name Values
 * Each of these waits for earlier runs.
 * @{ */

/** Gives the address of the first element, to be used with the info's strides until
 * ac_tensor_unmap(). Map a planar image through its planes. */
AC_API ac_status ac_tensor_map(ac_tensor *tensor, ac_access access, void **first_element);
AC_API ac_status ac_tensor_unmap(ac_tensor *tensor);

/** Copies the elements out, densely and plane after plane. @p bytes must be exactly
 * ac_tensor_info_dense_size(). */
AC_API ac_status ac_tensor_read(ac_tensor *tensor, void *values, size_t bytes);

/** The reverse of ac_tensor_read(). */
AC_API ac_status ac_tensor_write(ac_tensor *tensor, const void *values, size_t bytes);
/** @} */

AC_END_DECLARATIONS
