/* The innermost two axes of a strided copy, and the kernels for them. */
#pragma once

#include "backends/cpu/cpu.h"

/* Strides are in bytes: from row to row, and from value to value within one. */
typedef struct ac_copy_block {
    ptrdiff_t rows, columns, size;
    ptrdiff_t dst_row, dst_step, src_row, src_step;
} ac_copy_block;

typedef void ac_block_copy(const ac_copy_block *block, char *dst, const char *src);

/* The kernel for this block, or NULL if no vectors help. It also takes a part of the block, if each
 * side that is cut keeps at least a vector of values. A size is 1, 2, 4 or 8. */
typedef ac_block_copy *ac_block_chooser(const ac_copy_block *block);
AC_DECLARE_KERNEL(ac_block_chooser, ac_choose_block_copy);

/* Copies any block, a value at a time. */
ac_block_copy ac_copy_block_values;
