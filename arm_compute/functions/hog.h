/** @file
 * Histograms of oriented gradients, and detectors with a linear SVM on top.
 *
 * The arithmetic and the defaults are those of OpenCV's `HOGDescriptor`, so its SVMs work here;
 * scripts/export_hog_svm.py saves the one for people. Images are U8 with one channel, and have 1 to
 * 32768 pixels a side.
 *
 * Detectors give a list: `detections` is F32 [capacity,5] with rows of x, y, width, height and
 * score, the strongest first, and `count` is S32 [2] with how many rows are stored and how many
 * were found. Of equal scores the upper comes first, then the left. Rows beyond those stored are
 * zero. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** How the n values of a block are normalised. */
typedef enum ac_hog_norm {
    AC_HOG_NORM_L2_HYS = 0, /**< As L2; then clipped, and divided by their new norm + 0.001. */
    AC_HOG_NORM_L2 = 1,     /**< Divided by their norm + n / 10. */
    AC_HOG_NORM_L1 = 2,     /**< Divided by their sum + n / 10. */
} ac_hog_norm;

/** One set describes a model: each function reads the groups up to its own. Sizes are in pixels. */
typedef struct ac_hog_params {
    /* The gradient. */
    bool linear;        /**< Differences of the pixels themselves, not of their square roots. */
    bool signed_angles; /**< Angles go up to 360 degrees, not 180. */

    /* The descriptor. */
    int cell_size;    /**< 0 means 8. */
    int block_size;   /**< 1 to 8 cells, and up to 64; 0 means two cells. */
    int block_stride; /**< From an eighth of a block to a whole one; 0 means a cell. */
    int bins;         /**< 2 to 36; 0 means 9. */
    ac_hog_norm norm;
    float clip;  /**< 0 means 0.2. */
    int padding; /**< Reflected around the image, to find what its edge cuts off. */

    /* The detector. */
    int window_height, window_width; /**< A block plus whole block strides; 0 means 128 and 64. */
    int window_stride;               /**< Whole block strides; 0 means one. */
    float threshold;                 /**< The lowest score that is listed. 0 is the SVM's own. */
    int capacity;                    /**< 0 means that of `detections`, or 4096 without an info. */

    /* Multi-scale detection. */
    float scale_step; /**< Above 1, for up to 128 scales; 0 means 1.05. */
    float overlap;    /**< See ac_hog_multi_detection_configure(). 0 means 0.65; 1 keeps all. */
} ac_hog_params;

/** Centred differences, with a reflected border, as F32 images of their length and their angle. The
 * angle is in degrees, from the x axis towards the y axis. */
AC_API ac_status ac_hog_gradient_configure(ac_tensor *src, ac_tensor *magnitude, ac_tensor *angle,
                                           const ac_hog_params *params, ac_function **function);

/** `blocks` is F32 [rows, columns, cells x bins], with each block that fits in the padded image. A
 * block's cells go column by column.
 *
 * A gradient votes for its two nearest bins and four nearest cells, in proportion, under a Gaussian
 * window whose sigma is a quarter of the block. */
AC_API ac_status ac_hog_descriptor_configure(ac_tensor *src, ac_tensor *blocks,
                                             const ac_hog_params *params, ac_function **function);

/** Scores each window of a descriptor's blocks, and lists all that reach the threshold. With
 * padding they may reach beyond the image. `svm` is an F32 vector with the weights of a window's
 * blocks, column by column, and then the bias. */
AC_API ac_status ac_hog_detector_configure(ac_tensor *blocks, ac_tensor *svm, ac_tensor *detections,
                                           ac_tensor *count, const ac_hog_params *params,
                                           ac_function **function);

/** Detects in src, and in its bilinear reductions by each power of the scale step that still hold a
 * window. Rectangles are rounded and clipped to src. One is dropped if it shares more than
 * `overlap` of the smaller's area with a stronger one that stays. */
AC_API ac_status ac_hog_multi_detection_configure(ac_tensor *src, ac_tensor *svm,
                                                  ac_tensor *detections, ac_tensor *count,
                                                  const ac_hog_params *params,
                                                  ac_function **function);

AC_END_DECLARATIONS
