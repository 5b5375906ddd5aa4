/** @file
 * The life cycle that every function shares.
 *
 * A function comes from `ac_<name>_configure(inputs, outputs, params, &function)`:
 * - The tensors' context decides whether it runs on the CPU or with OpenCL.
 * - An output without an info gets the inferred one; any other must match it.
 * - NULL parameters are all defaults, and so is a field that is zero.
 * - With a NULL `function` the call only validates. A failed call changes nothing.
 * - An output may be one of the inputs only where the function says that it works in place.
 *
 * A function has one caller at a time. */
#pragma once

#include <arm_compute/runtime/tensor.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_function ac_function;

/** Allocates what is missing, packs constants and compiles programs, so that later runs allocate
 * nothing. The first run does this if need be. */
AC_API ac_status ac_function_prepare(ac_function *function);

/** Under OpenCL this only enqueues the work; reading a tensor waits for it. */
AC_API ac_status ac_function_run(ac_function *function);

AC_API void ac_function_destroy(ac_function *function);

/** The algorithm that was chosen, and the code that it runs: "gemm:neon", "gemm_int8:neon+i8mm",
 * "scan:scalar" or "gemm:opencl". One that only moves values picks its code piece by piece, and
 * says "cpu". */
AC_API const char *ac_function_implementation(const ac_function *function);

AC_END_DECLARATIONS
