/** @file
 * The same elements, in C order, in another shape. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_reshape_params {
    /** One size may be -1, for what is left. None means dst's shape, or a scalar. */
    ac_list shape;
} ac_reshape_params;

/** Takes any type. A @p dst without an info becomes a view of @p src if the strides allow it, and
 * running then does nothing. Otherwise running copies. */
AC_API ac_status ac_reshape_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_reshape_params *params, ac_function **function);

/** Reshapes to two axes: the first of @p src, and all the others together. */
AC_API ac_status ac_flatten_configure(ac_tensor *src, ac_tensor *dst, ac_function **function);

AC_END_DECLARATIONS
