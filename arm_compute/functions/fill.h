/** @file
 * Tensors made from parameters alone.
 *
 * These give any type. Values are quantised for a quantised one; integers round to nearest even and
 * saturate. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_fill_params {
    float value;
    ac_list shape;     /**< None means dst's, or a scalar. */
    ac_data_type type; /**< None means dst's, or F32. */
} ac_fill_params;

/** Sets every channel of every element. For a value that no float holds, broadcast a scalar. */
AC_API ac_status ac_fill_configure(ac_tensor *dst, const ac_fill_params *params,
                                   ac_function **function);

typedef struct ac_range_params {
    float start, end;  /**< The end is excluded. */
    float step;        /**< 0 means 1. */
    ac_data_type type; /**< None means dst's, or F32. */
} ac_range_params;

/** The vector of start + i x step, computed in double precision. Its length is
 * ceil((end - start) / step) in single precision, or 0 if that is negative. An `end` of 0 that
 * leaves it empty is taken to be missing, unless dst has an info. */
AC_API ac_status ac_range_configure(ac_tensor *dst, const ac_range_params *params,
                                    ac_function **function);

AC_END_DECLARATIONS
