/** @file
 * Softmax and its logarithm. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_softmax_params {
    ac_list axis; /**< One axis, such as `AC_LIST(1)`; none means the last. */
    float beta;   /**< Positive; 0 means 1. */
} ac_softmax_params;

/** dst = e^(beta x src) / sum(e^(beta x src)) along an axis, in F32. The largest value is
 * subtracted first, so nothing overflows. Works in place. */
AC_API ac_status ac_softmax_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_softmax_params *params, ac_function **function);

/** The logarithm of ac_softmax_configure()'s result, which does not underflow. */
AC_API ac_status ac_log_softmax_configure(ac_tensor *src, ac_tensor *dst,
                                          const ac_softmax_params *params, ac_function **function);

AC_END_DECLARATIONS
