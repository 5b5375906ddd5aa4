/** @file
 * The float boxes that detectors start from, and what their heads make of them. A box is x1, y1, x2
 * and y2; pairs of parameters are y, then x. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

#define AC_MAX_PRIOR_VALUES 8

/** A list of sizes or ratios ends at its first 0. Eight equal values count as one. */
typedef struct ac_prior_box_params {
    int grid[2];       /**< The feature map's height and width. */
    int image_size[2]; /**< In pixels, as are steps and sizes. */
    float step[2];     /**< Between cells; 0 means the image's size over the grid's. */
    float shift;       /**< From the middle of a cell, in cells: Caffe's offset less 0.5. */
    float min_sizes[AC_MAX_PRIOR_VALUES];
    float max_sizes[AC_MAX_PRIOR_VALUES];     /**< None, or a larger one for each of min_sizes. */
    float aspect_ratios[AC_MAX_PRIOR_VALUES]; /**< Width over height; 1 and repeats are skipped. */
    float variances[4];                       /**< 0 means the first, or 0.1. */
    bool flip;                                /**< Each ratio is followed by its reciprocal. */
    bool clip;                                /**< To 0 and 1. */
} ac_prior_box_params;

/** Caffe SSD's PriorBox. `priors` is [2,n,4]: boxes as fractions of the image, then the variances
 * of each. For each cell in raster order, and each minimum size, there is a square of that size,
 * one of sqrt(min x max), and a box of the first's area for each ratio. Join the priors of several
 * maps along axis 1. */
AC_API ac_status ac_prior_box_configure(ac_tensor *priors, const ac_prior_box_params *params,
                                        ac_function **function);

typedef struct ac_compute_all_anchors_params {
    int grid[2];         /**< The feature map's height and width. */
    float spatial_scale; /**< Cells for each pixel; 0 means 1. */
} ac_compute_all_anchors_params;

/** Moves `anchors`, which is [a,4], to each cell in raster order. `dst` is [cells x a,4]. */
AC_API ac_status ac_compute_all_anchors_configure(ac_tensor *anchors, ac_tensor *dst,
                                                  const ac_compute_all_anchors_params *params,
                                                  ac_function **function);

typedef enum ac_box_edges {
    /** Inclusive where a function's parameters show that boxes are in pixels, else continuous. */
    AC_BOX_DEFAULT = 0,
    AC_BOX_CONTINUOUS = 1, /**< A width is x2 - x1, in any unit, as in torchvision. */
    /** Inclusive, but a transform does not take the 1 off x2 and y2 again, as in the first Faster
     * R-CNN and the Arm Compute Library without correct_transform_coords. */
    AC_BOX_UNCORRECTED = 2,
    AC_BOX_INCLUSIVE = 3, /**< Corners are pixels, and a width is x2 - x1 + 1, as in Caffe2. */
} ac_box_edges;

typedef struct ac_bounding_box_transform_params {
    int image_size[2];  /**< Results are clipped to this over `scale`, rounded; 0 means no limit. */
    float scale;        /**< Divides the boxes first; 0 means 1. */
    bool restore_scale; /**< Multiplies the results by it again. */
    float weights[4];   /**< Divide the deltas; 0 means 1. */
    float max_growth;   /**< The most that dw and dh count for; 0 means log(1000 / 16). */
    ac_box_edges edges; /**< By default, inclusive with an image_size above 1, else continuous. */
} ac_bounding_box_transform_params;

/** R-CNN's regression: dx and dy move a box's centre by that many widths and heights, and e^dw and
 * e^dh multiply its size. `boxes` is [n,4], or [n,5] whose first column is skipped. `deltas` and
 * `dst` are [n,4 x classes]. */
AC_API ac_status ac_bounding_box_transform_configure(ac_tensor *boxes, ac_tensor *deltas,
                                                     ac_tensor *dst,
                                                     const ac_bounding_box_transform_params *params,
                                                     ac_function **function);

typedef struct ac_yolo_params {
    int classes;
    ac_activation activation; /**< None means the logistic function. */
} ac_yolo_params;

/** Darknet's YOLO layer, on a tensor of rank 4 in either layout. The channels of each anchor are x,
 * y, width, height, objectness and the classes; all but width and height are activated. It works
 * in place. */
AC_API ac_status ac_yolo_configure(ac_tensor *src, ac_tensor *dst, const ac_yolo_params *params,
                                   ac_function **function);

AC_END_DECLARATIONS
