/** @file
 * Seeded test data. */
#pragma once

#include <arm_compute/runtime/tensor.h>

AC_BEGIN_DECLARATIONS

/** Fills a tensor with uniform values from @p low to @p high, both included. They depend on the
 * seed and the type, and not on the platform or the strides. Quantised types get their integers.
 *
 * If both bounds are 0, floats run from -1 to 1, and integers take every value of their type. */
AC_API ac_status ac_tensor_fill_random(ac_tensor *tensor, uint64_t seed, double low, double high);

AC_END_DECLARATIONS
