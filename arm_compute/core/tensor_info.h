/** @file
 * What a tensor holds and how it lies in memory.
 *
 * Axes are in C's order, outermost first, as in NumPy; x, y and z name the last three. */
#pragma once

#include <arm_compute/core/status.h>
#include <arm_compute/core/types.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_tensor_info {
    int rank;                   /**< 0 to AC_MAX_RANK. */
    int64_t shape[AC_MAX_RANK]; /**< A size may be 0. */
    int channels;               /**< Interleaved values in each element; 0 means 1. */
    ac_data_type type;
    ac_format format; /**< Optional, but must agree with the type and the channels. */
    ac_layout layout;
    ac_quantization quantization;
    ac_padding padding; /**< Left and right pad x, top and bottom pad y, whatever the layout. */

    /** Bytes between neighbours on each axis: multiples of the type's size. A stride of 0 follows
     * from the next axis and the padding. A tensor's own info has them all filled in. */
    size_t strides[AC_MAX_RANK];

    /** Rows and columns at the edges whose values are unspecified: see AC_BORDER_UNDEFINED. */
    ac_padding undefined_margin;

    /** Where a view lies in its parent's memory. The library sets this. */
    struct {
        size_t total_size, first_element_offset;
        int dimensions; /**< The parent's; 0 if this is no view. */
    } parent;
} ac_tensor_info;

/** A dense array: `ac_array_info(AC_TYPE_F32, AC_LIST(1, 224, 224, 3))`. */
AC_API ac_tensor_info ac_array_info(ac_data_type type, ac_list shape);

/** A dense [height, width] image, with the type and channels of its format. */
AC_API ac_tensor_info ac_image_info(ac_format format, int64_t height, int64_t width);

/** Checks every field, and that no size overflows. The queries below need a valid info. */
AC_API ac_status ac_tensor_info_validate(const ac_tensor_info *info);

/** Keeps the larger padding on each side, and lets the strides follow. */
AC_API void ac_tensor_info_extend_padding(ac_tensor_info *info, ac_padding padding);

/** Extends the padding to the Arm Compute Library's automatic one: 4 on the top, left and bottom
 * and 36 on the right; with one dimension, left and right only. No function here needs it. */
AC_API void ac_tensor_info_auto_padding(ac_tensor_info *info);

AC_API ac_list ac_tensor_info_shape(const ac_tensor_info *info);

/** The rank without leading axes of size 1, and at least 1: the `d` of a dump. */
AC_API int ac_tensor_info_dimensions(const ac_tensor_info *info);

/** The product of the shape; channels do not count. */
AC_API int64_t ac_tensor_info_elements(const ac_tensor_info *info);

/** Bytes in one element, with all its channels. */
AC_API size_t ac_tensor_info_element_size(const ac_tensor_info *info);

/** The stride in bytes of an axis, given or derived. Negative axes count from the end. */
AC_API size_t ac_tensor_info_stride(const ac_tensor_info *info, int axis);

/** Bytes of memory, with padding and with every plane. A view gives its parent's. */
AC_API size_t ac_tensor_info_total_size(const ac_tensor_info *info);

/** Bytes of the elements alone: what ac_tensor_read() and ac_tensor_write() move. */
AC_API size_t ac_tensor_info_dense_size(const ac_tensor_info *info);

/** Bytes from the start of the memory to the first element. */
AC_API size_t ac_tensor_info_first_element_offset(const ac_tensor_info *info);

AC_API bool ac_tensor_info_has_padding(const ac_tensor_info *info);

/** The part of the last two axes that holds specified values. */
AC_API ac_rectangle ac_tensor_info_valid_region(const ac_tensor_info *info);

/** One plane of an image, as an image of its own. Planes follow each other in memory, and each has
 * the image's padding. A given row stride is the Y plane's; IYUV's chroma rows get half of it.
 * The info's type is AC_TYPE_UNKNOWN if there is no such plane. */
AC_API ac_tensor_info ac_tensor_info_plane(const ac_tensor_info *info, int plane);

AC_END_DECLARATIONS
