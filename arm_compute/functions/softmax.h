/** @file
 * Softmax and its logarithm. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_softmax_params {
    ac_list axis; /**< One axis, such as `AC_LIST(1)`; none means the last. */
    float beta;   /**< Positive; 0 means 1. */
} ac_softmax_params;

/** dst = e^(beta x src) / sum(e^(beta x src)) along an axis, of F32 or F16. The largest value is
 * subtracted first, so nothing overflows. -infinity gives 0, and so masks a value. A line with a
 * NaN, with +infinity or with nothing but -infinity is NaN throughout. Works in place.
 *
 * src and dst may also be QASYMM8 or QASYMM8_SIGNED. The exponentials then come from a table of
 * 30-bit fractions, and are summed exactly. The reciprocal of the sum is found in integers, and
 * multiplies them in F32, which is rounded to nearest even. A dst without an info has a scale of
 * 1/256, and 0 as its lowest value. */
AC_API ac_status ac_softmax_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_softmax_params *params, ac_function **function);

/** The logarithm of ac_softmax_configure()'s result, which does not underflow. A quantised dst
 * without an info has a scale of 1/16, and 0 as its highest value. */
AC_API ac_status ac_log_softmax_configure(ac_tensor *src, ac_tensor *dst,
                                          const ac_softmax_params *params, ac_function **function);

AC_END_DECLARATIONS
