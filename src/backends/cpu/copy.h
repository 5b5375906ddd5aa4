/* The strided copy that the runtime and every rearranging function share. */
#pragma once

#include "core/loop.h"
#include "runtime/operator.h"

/* Copies values of `size` bytes from operand 1 of a simplified loop to operand 0. */
void ac_cpu_copy_loop(const ac_call *call, const ac_loop *loop, size_t size, void *dst,
                      const void *src);

/* `src` broadcasts to `dst`, and has its type. It cannot fail. */
ac_status ac_cpu_copy(const ac_call *call, const ac_operand *dst, const ac_operand *src);
