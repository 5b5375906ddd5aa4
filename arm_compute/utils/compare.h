/** @file
 * How far two tensors lie apart.
 *
 * They need the same shape, where channels count as a last axis and leading axes of size 1 do not
 * count. Types may differ: a tensor with a quantisation scale stands for its real values. NaN
 * equals NaN, and is infinitely far from any number. */
#pragma once

#include <arm_compute/runtime/tensor.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_tensor_difference {
    int64_t values, different; /**< How many were compared, and how many are not equal. */
    double max_difference;
    double relative_error; /**< max_difference over the largest finite expected magnitude. */
    struct {
        ac_list position; /**< In the actual tensor; for planar YUV, an index in its dense bytes. */
        double actual, expected;
    } worst;      /**< The first value with the largest difference. */
    int64_t nans; /**< How many of the actual values are NaN. */
} ac_tensor_difference;

AC_API ac_status ac_tensor_compare(ac_tensor *actual, ac_tensor *expected,
                                   ac_tensor_difference *difference);

/** Fails, with the worst element in its message, if the relative error exceeds @p tolerance. */
AC_API ac_status ac_tensor_check_close(ac_tensor *actual, ac_tensor *expected, double tolerance);

AC_END_DECLARATIONS
