/** @file
 * Arithmetic on two tensors, which broadcast as in NumPy. All work in place. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_arithmetic_params {
    ac_activation activation; /**< Applied to the result. */
} ac_arithmetic_params;

/** dst = a + b, in F32. */
AC_API ac_status ac_arithmetic_addition_configure(ac_tensor *a, ac_tensor *b, ac_tensor *dst,
                                                  const ac_arithmetic_params *params,
                                                  ac_function **function);

AC_END_DECLARATIONS
