/** @file
 * An activation on its own. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** Applies @p activation to each value of an F32 tensor. Works in place. */
AC_API ac_status ac_activation_configure(ac_tensor *src, ac_tensor *dst,
                                         const ac_activation *activation, ac_function **function);

AC_END_DECLARATIONS
