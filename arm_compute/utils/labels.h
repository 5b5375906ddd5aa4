/** @file
 * Class names, and a classifier's best guesses. */
#pragma once

#include <arm_compute/runtime/tensor.h>
#include <arm_compute/utils/file.h>

#include <stdio.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_labels ac_labels;

typedef struct ac_labels_params {
    ac_bytes memory; /**< Load these bytes, and not the path. */
} ac_labels_params;

typedef struct ac_prediction {
    int64_t id;
    double score;      /**< The real value, if the tensor has a quantisation scale. */
    const char *label; /**< Belongs to the labels; empty without them. */
} ac_prediction;

/** Reads UTF-8 text in which line N names class N, counting from 0. Lines end in LF, CRLF or CR.
 * A byte-order mark, spaces around a name and blank lines at the end are dropped, and control
 * characters become spaces. */
AC_API ac_status ac_labels_load(const char *path, const ac_labels_params *params,
                                ac_labels **labels);
AC_API void ac_labels_destroy(ac_labels *labels);

AC_API int64_t ac_labels_count(const ac_labels *labels);

/** Empty if there is no such class, or @p labels is NULL. */
AC_API const char *ac_labels_name(const ac_labels *labels, int64_t id);

/** The @p count highest scores, best first; ties go to the lower id. NaN is an error.
 *
 * @p scores has one axis longer than 1, with at least @p count classes. @p labels is NULL, or has
 * one name for each class; 1001 classes also take ImageNet's 1000 names, after "background". */
AC_API ac_status ac_top_predictions(ac_tensor *scores, const ac_labels *labels, int count,
                                    ac_prediction *predictions);

/** Prints `---------- Top 5 predictions ----------`, then lines like `0.4151 - [id = 4], label`:
 * @p count of them, or one for each class where there are fewer. */
AC_API ac_status ac_top_predictions_print(ac_tensor *scores, const ac_labels *labels, int count,
                                          FILE *stream);

AC_END_DECLARATIONS
