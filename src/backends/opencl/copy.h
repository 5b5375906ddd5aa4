/* The strided copy that the runtime and every rearranging function share. */
#pragma once

#include "backends/opencl/launch.h"

/* Copies values of 1, 2, 4 or 8 bytes from operand 1 of a simplified loop to operand 0. */
ac_status ac_cl_copy_loop(const ac_call *call, const ac_loop *loop, size_t size, ac_address dst,
                          ac_address src);

/* `src` broadcasts to `dst`, and has its type. */
ac_status ac_cl_copy(const ac_call *call, const ac_operand *dst, const ac_operand *src);
