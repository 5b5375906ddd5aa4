/** @file
 * Any function from its name and a line of text, for tools and for bindings. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** As `ac_<name>_configure()`, with the tensors in that call's order. An optional one is NULL, or
 * left off the end. A static program that calls this links every function.
 *
 * @p params is NULL, or `key=value` pairs between spaces, as the verbose log writes them. The keys
 * are the fields of the function's parameters, and one that is left out is zero.
 *
 * | Field   | Examples                                                                      |
 * |---------|-------------------------------------------------------------------------------|
 * | enum    | `border=reflect`, in any case                                                 |
 * | bool    | `suppress=true`, `false`, `1`, `0`                                            |
 * | number  | `groups=2`, `beta=0.5`; the decimal point is `.` in every locale              |
 * | array   | `stride=2,1` or `[2,1]`; one value repeats, and after several the rest are 0  |
 * | list    | `shape=1,-1`, `[1,-1]` or `[]`                                                |
 * | padding | `padding=1`, `1,2,3,4` or `[TLBR 1,2,3,4]`: top, left, bottom, right          |
 *
 * An activation is `activation=clamp activation_a=0 activation_b=6`. In `preprocess`, the zeros of
 * `mean=10,0,0` are real ones, and need no minus sign. */
AC_API ac_status ac_configure_by_name(const char *name, ac_tensor *const *inputs, int input_count,
                                      ac_tensor *const *outputs, int output_count,
                                      const char *params, ac_function **function);

AC_END_DECLARATIONS
