/** @file
 * From a detector's F32 or F16 boxes and scores to its results.
 *
 * Each function visits boxes from the highest score down, the earlier of equals first, and keeps
 * one unless its intersection over union with a kept one is above `iou_threshold`, which is from 0
 * to 1. There, 0 means the function's default; to let any overlap suppress, give a tiny threshold
 * such as 1e-20. A NaN score is never kept. This is sequential, so an OpenCL context leaves it to
 * its host, which decodes only the boxes that it visits.
 *
 * Results are a list, image after image, and `count` is S32 [2] with how many rows are stored and
 * how many were found. A list that has no info gets room for all that the parameters allow; a
 * shorter one keeps the first rows. Rows beyond those stored are zero.
 *
 * `detections` is F32 [capacity,7] with rows of image, class, score, x1, y1, x2 and y2, the best of
 * each image first. The optional `sources` is S32 [capacity]: the box that each row came from. */
#pragma once

#include <arm_compute/functions/boxes.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_non_maximum_suppression_params {
    float iou_threshold;   /**< 0 means 0.5. */
    float score_threshold; /**< Scores must be above it; 0 means no threshold ... */
    bool zero_threshold;   /**< ... unless this is set. */
    int max_per_class;     /**< 0 means no limit. */
    bool center_boxes;     /**< Boxes are a centre and then a size, not two opposite corners. */
} ac_non_maximum_suppression_params;

/** ONNX's NonMaxSuppression. `boxes` is [images,n,4] and `scores` [images,classes,n], or they are
 * [n,4] and [n]. `indices` is S64 [capacity,3] with rows of image, class and box, class after
 * class. */
AC_API ac_status ac_non_maximum_suppression_configure(
    ac_tensor *boxes, ac_tensor *scores, ac_tensor *indices, ac_tensor *count,
    const ac_non_maximum_suppression_params *params, ac_function **function);

typedef enum ac_soft_suppression {
    AC_SOFT_NONE = 0,
    AC_SOFT_LINEAR = 1,   /**< An overlap above the threshold multiplies a score by 1 - overlap. */
    AC_SOFT_GAUSSIAN = 2, /**< Any overlap multiplies it by e^(-overlap^2 / sigma). */
} ac_soft_suppression;

typedef struct ac_box_with_non_maxima_suppression_limit_params {
    float iou_threshold;   /**< 0 means 0.3. */
    float score_threshold; /**< Scores must be above it. */
    int max_detections;    /**< In an image; 0 means no limit. */
    ac_box_edges edges;    /**< Continuous by default, which suits boxes in any unit. */
    ac_soft_suppression soft;
    float sigma;          /**< 0 means 0.5. */
    float min_soft_score; /**< Under soft suppression, a lower score drops out. */
    int background;       /**< The class that is skipped, unless it is the only one; -1 for none. */
} ac_box_with_non_maxima_suppression_limit_params;

/** Caffe2's BoxWithNMSLimit. `scores` is [n,classes], and `boxes` is [n,4 x classes] or [n,4].
 * `splits` is S32 [images] with how many of the n rows each image has, or NULL for one image; a
 * negative number counts as 0, and rows end at n. */
AC_API ac_status ac_box_with_non_maxima_suppression_limit_configure(
    ac_tensor *scores, ac_tensor *boxes, ac_tensor *splits, ac_tensor *detections, ac_tensor *count,
    ac_tensor *sources, const ac_box_with_non_maxima_suppression_limit_params *params,
    ac_function **function);

typedef struct ac_generate_proposals_params {
    int image_size[2];   /**< Height and width, to which boxes are clipped; 0 means no limit. */
    float spatial_scale; /**< Cells for each pixel; 0 means 1. */
    float min_size;      /**< In pixels. A narrower or lower box is dropped. */
    float iou_threshold; /**< 0 means 0.7. */
    int max_candidates, max_proposals; /**< In an image; 0 means no limit. */

    /** Inclusive by default. An image_size of 1 or a spatial_scale above 1 shows that the anchors
     * are fractions of the image, and then the default is continuous. */
    ac_box_edges edges;
} ac_generate_proposals_params;

/** Faster R-CNN's proposals. `anchors` is [a,4]; `scores` has a channels and `deltas` 4a, at rank 4
 * in either layout. The best candidates are moved to their cells, transformed as in boxes.h,
 * dropped if small, and suppressed. `rois` is F32 [capacity,5] with rows of image and box, as roi.h
 * takes them. Optional: `roi_scores` is F32 [capacity], and `splits` S32 [images] with the rows of
 * each.
 */
AC_API ac_status ac_generate_proposals_configure(ac_tensor *scores, ac_tensor *deltas,
                                                 ac_tensor *anchors, ac_tensor *rois,
                                                 ac_tensor *count, ac_tensor *roi_scores,
                                                 ac_tensor *splits,
                                                 const ac_generate_proposals_params *params,
                                                 ac_function **function);

/** What the four locations of a box do to its prior, after the variances have multiplied them. */
typedef enum ac_box_code {
    AC_BOX_CODE_CENTER_SIZE = 0, /**< As ac_bounding_box_transform_configure(), without limits. */
    AC_BOX_CODE_CORNER = 1,      /**< They are added to the corners ... */
    AC_BOX_CODE_CORNER_SIZE = 2, /**< ... in widths and heights. */
} ac_box_code;

typedef struct ac_detection_output_params {
    float iou_threshold;   /**< 0 means 0.45. */
    float score_threshold; /**< Scores must be above it. */
    float eta;      /**< Multiplies an iou_threshold above 0.5 after each kept box; 0 means 1. */
    int background; /**< The class that is skipped, unless it is the only one; -1 for none. */
    int max_candidates; /**< In a class: Caffe's top_k. 0 means no limit. */
    int max_detections; /**< In an image: Caffe's keep_top_k. 0 means no limit. */
    ac_box_code code;
    bool ignore_variances; /**< The locations include them already. */
} ac_detection_output_params;

/** Caffe SSD's DetectionOutput. `priors` is [2,n,4] from ac_prior_box_configure(), `scores` is
 * [images,n,classes], and `locations` is [images,n,4] or [images,n,4 x classes]. */
AC_API ac_status ac_detection_output_configure(ac_tensor *locations, ac_tensor *scores,
                                               ac_tensor *priors, ac_tensor *detections,
                                               ac_tensor *count, ac_tensor *sources,
                                               const ac_detection_output_params *params,
                                               ac_function **function);

typedef struct ac_detection_post_process_params {
    float iou_threshold;   /**< 0 means 0.6. */
    float score_threshold; /**< Scores must reach it. */
    float scales[4];       /**< Divide the encodings; 0 means 10, 10, 5 and 5. */
    int classes;         /**< The last so many of `scores`; 0 means all but the first of several. */
    int max_detections;  /**< Boxes in an image; 0 means no limit. */
    bool regular;        /**< Suppresses each class apart, instead of boxes by their best class. */
    int max_per_class;   /**< If regular; 0 means no limit. */
    int classes_per_box; /**< If not: a box's so many best classes get rows; 0 means 1. */
} ac_detection_post_process_params;

/** TFLite's Detection_PostProcess. `anchors` is [n,4] with rows of centre y, centre x, height and
 * width, `encodings` is [images,n,4 or more] in that order, and `scores` is [images,n,k]. Classes
 * count from the first that is no background. The results have x before y, like all others. */
AC_API ac_status ac_detection_post_process_configure(ac_tensor *encodings, ac_tensor *scores,
                                                     ac_tensor *anchors, ac_tensor *detections,
                                                     ac_tensor *count, ac_tensor *sources,
                                                     const ac_detection_post_process_params *params,
                                                     ac_function **function);

AC_END_DECLARATIONS
