/** @file
 * Conversion between data types. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_cast_params {
    ac_data_type type; /**< dst's; by default the one it has. */
    bool saturate;     /**< Integers stop at the ends of dst's range; otherwise they wrap. */
    bool round; /**< Floats go to the nearest integer, with ties to even, not towards zero. */

    /** From 0 to 15, between integer types of different sizes: widening shifts left by this many
     * bits, and narrowing shifts right. */
    int shift;
} ac_cast_params;

/** Converts between any two of BOOL, the integer types, F16, F32 and, on the CPU, F64.
 *
 * A float that becomes an integer always saturates, and NaN becomes 0. A float result is rounded to
 * nearest, by way of F32 if it is F16. All but 0 is true. */
AC_API ac_status ac_cast_configure(ac_tensor *src, ac_tensor *dst, const ac_cast_params *params,
                                   ac_function **function);

AC_END_DECLARATIONS
