/** @file
 * Moving values between the pixels, the channels and the batch of a rank-4 tensor.
 *
 * These take any type in either layout, which @p dst keeps. Pairs are y, then x. The zeros that
 * some of them add are the zero point of a quantised type. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_channel_shuffle_params {
    int groups; /**< It divides the channels. 0 means 1. */
} ac_channel_shuffle_params;

/** Channel k of group g becomes channel k x groups + g. */
AC_API ac_status ac_channel_shuffle_configure(ac_tensor *src, ac_tensor *dst,
                                              const ac_channel_shuffle_params *params,
                                              ac_function **function);

/** Which of the deeper tensor's channels holds channel c of pixel (y, x) of a block. */
typedef enum ac_depth_order {
    AC_DEPTH_DCR = 0, /**< (y x block + x) x channels + c, as in TensorFlow. */
    AC_DEPTH_CRD = 1, /**< (c x block + y) x block + x, as in PyTorch's pixel shuffle. */
} ac_depth_order;

typedef struct ac_space_to_depth_params {
    int block; /**< Its height and width. 0 means 1. */
    ac_depth_order order;
} ac_space_to_depth_params;

/** Spreads the channels of each pixel over a block of pixels. */
AC_API ac_status ac_depth_to_space_configure(ac_tensor *src, ac_tensor *dst,
                                             const ac_space_to_depth_params *params,
                                             ac_function **function);

/** The reverse. In DCR order it is also the Arm Compute Library's reorg layer. */
AC_API ac_status ac_space_to_depth_configure(ac_tensor *src, ac_tensor *dst,
                                             const ac_space_to_depth_params *params,
                                             ac_function **function);

typedef struct ac_space_to_batch_params {
    int block[2];       /**< 0 means 1. */
    ac_padding padding; /**< Zeros added before space_to_batch, or cropped after batch_to_space. */
} ac_space_to_batch_params;

/** Pixel (y, x) of each block of image n goes to image (y x block width + x) x batch + n. */
AC_API ac_status ac_space_to_batch_configure(ac_tensor *src, ac_tensor *dst,
                                             const ac_space_to_batch_params *params,
                                             ac_function **function);

/** The reverse. */
AC_API ac_status ac_batch_to_space_configure(ac_tensor *src, ac_tensor *dst,
                                             const ac_space_to_batch_params *params,
                                             ac_function **function);

typedef struct ac_im2col_params {
    int size[2];        /**< Of the kernel. */
    int stride[2];      /**< 0 means 1. */
    int dilation[2];    /**< 0 means 1. */
    ac_padding padding; /**< Of zeros. */
} ac_im2col_params;

/** Writes each window of a convolution as a row: @p dst is [batch, positions, values]. A row is in
 * the order of a filter of @p src's layout: [H,W,C] or [C,H,W]. */
AC_API ac_status ac_im2col_configure(ac_tensor *src, ac_tensor *dst, const ac_im2col_params *params,
                                     ac_function **function);

typedef struct ac_col2im_params {
    int size[2]; /**< Of the image. */
} ac_col2im_params;

/** Turns [batch, positions, channels], the product of im2col's rows and the filters, into an NCHW
 * tensor. Unlike ONNX's Col2Im it sums nothing. A @p dst without an info becomes a view. */
AC_API ac_status ac_col2im_configure(ac_tensor *src, ac_tensor *dst, const ac_col2im_params *params,
                                     ac_function **function);

typedef struct ac_upsample_params {
    int stride[2];      /**< 0 means 1. */
    ac_padding padding; /**< Of zeros. */
} ac_upsample_params;

/** Puts stride - 1 zeros between neighbouring pixels, as a transposed convolution does. To repeat
 * or interpolate pixels, see ac_resize_configure(). */
AC_API ac_status ac_upsample_configure(ac_tensor *src, ac_tensor *dst,
                                       const ac_upsample_params *params, ac_function **function);

AC_END_DECLARATIONS
