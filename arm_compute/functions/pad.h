/** @file
 * Extending a tensor beyond its edges. These take any type. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef enum ac_pad_mode {
    AC_PAD_CONSTANT = 0,  /**< `v v | a b c` */
    AC_PAD_EDGE = 1,      /**< `a a | a b c` */
    AC_PAD_REFLECT = 2,   /**< `c b | a b c` */
    AC_PAD_SYMMETRIC = 3, /**< `b a | a b c` */
    AC_PAD_WRAP = 4,      /**< `b c | a b c` */
} ac_pad_mode;

typedef struct ac_pad_params {
    ac_list before, after; /**< Elements to add: one number for each axis, or none. */
    ac_pad_mode mode;
    float value; /**< The constant. It is quantised for a quantised type; integers saturate. */
} ac_pad_params;

/** NumPy's pad, by any amount. Negative amounts remove elements, before any are added. */
AC_API ac_status ac_pad_configure(ac_tensor *src, ac_tensor *dst, const ac_pad_params *params,
                                  ac_function **function);

typedef struct ac_fill_border_params {
    ac_border border; /**< AC_BORDER_UNDEFINED writes nothing. */
    float border_value;
    int width; /**< How far to fill, where there is that much padding. 0 means all of it. */
} ac_fill_border_params;

/** Writes the padding around the last two axes, for code of your own that reads it; no function
 * here does. It refuses views and wrapped memory, whose padding may be another's or missing. */
AC_API ac_status ac_fill_border_configure(ac_tensor *dst, const ac_fill_border_params *params,
                                          ac_function **function);

AC_END_DECLARATIONS
