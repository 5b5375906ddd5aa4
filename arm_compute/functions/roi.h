/** @file
 * Pooling of regions of interest to a fixed size.
 *
 * `src` is F32 or F16, of rank 4 in either layout, with sides of 1 to 32768, and `dst` has one
 * image for each region. `rois` is F32 or F16 [regions,5] with rows of image, x1, y1, x2 and y2, or
 * [regions,4] without the image. For the latter, `images` is S32 or S64 [regions], or NULL for
 * image 0. `count` is a list's S32 [2], of which the first is the number of rows in use, or NULL
 * for all.
 *
 * A region gives zeros if it is not in use, or if a scaled coordinate is NaN or beyond +-65536. One
 * in use whose image does not exist fails the run, as in indexing.h. A maximum over a NaN is NaN or
 * any of the other values. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef enum ac_roi_align_kind {
    AC_ROI_ALIGN_AVERAGE = 0,
    AC_ROI_ALIGN_MAX = 1, /**< As in ONNX: the largest weighted pixel of any sample. */
} ac_roi_align_kind;

typedef enum ac_roi_coordinates {
    AC_ROI_HALF_PIXEL = 0, /**< Scaled coordinates move by -0.5; PyTorch calls this aligned. */
    /** They do not move, and a region is at least one pixel wide and high, as in the Arm Compute
     * Library. */
    AC_ROI_OUTPUT_HALF_PIXEL = 1,
} ac_roi_coordinates;

typedef struct ac_roi_params {
    int size[2];         /**< Bins along y and x; 0 means 1. */
    float spatial_scale; /**< From the regions' coordinates to src's; 0 means 1. */

    /* For ac_roi_align_configure() only. */
    ac_roi_align_kind kind;
    ac_roi_coordinates coordinates;
    int sampling_ratio; /**< Samples along a side of a bin; 0 means its length, rounded up. */
} ac_roi_params;

/** ONNX's RoiAlign: each bin pools a regular grid of bilinear samples. A sample below -1 or above
 * the length of a side is 0, and any other moves to within the image. */
AC_API ac_status ac_roi_align_configure(ac_tensor *src, ac_tensor *rois, ac_tensor *images,
                                        ac_tensor *count, ac_tensor *dst,
                                        const ac_roi_params *params, ac_function **function);

/** Caffe's ROIPooling and ONNX's MaxRoiPool. Scaled corners round to the nearest pixel, ties away
 * from zero, and both belong to the region. A bin is the maximum of the pixels that it touches, or
 * 0 if there are none. */
AC_API ac_status ac_roi_pooling_configure(ac_tensor *src, ac_tensor *rois, ac_tensor *images,
                                          ac_tensor *count, ac_tensor *dst,
                                          const ac_roi_params *params, ac_function **function);

AC_END_DECLARATIONS
