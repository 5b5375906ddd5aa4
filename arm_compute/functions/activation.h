/** @file
 * Activations on their own. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** Applies @p activation to each value of an F32 or F16 tensor. Works in place.
 *
 * src and dst may also be QASYMM8, QASYMM8_SIGNED or QSYMM16. Each value that src can hold is then
 * dequantised, activated in F32, divided by dst's scale and rounded to nearest even, once, into a
 * table. NaN gives the zero point. A dst without an info is like src, except that logistic and hard
 * sigmoid divide the range from 0 to 1 into 256 steps, softsign that from -1 to 1, and tanh that
 * from -a to a. QSYMM16 has 32768 steps on each side of 0. */
AC_API ac_status ac_activation_configure(ac_tensor *src, ac_tensor *dst,
                                         const ac_activation *activation, ac_function **function);

/** dst = src + gain x sin(frequency x src)^2, the periodic activation of vocoders, in F32 or F16.
 *
 * The three inputs broadcast, as in NumPy. Usually @p frequency and @p gain have a value for each
 * channel, and the gain is the frequency's reciprocal. Works in place. */
AC_API ac_status ac_snake_configure(ac_tensor *src, ac_tensor *frequency, ac_tensor *gain,
                                    ac_tensor *dst, ac_function **function);

AC_END_DECLARATIONS
