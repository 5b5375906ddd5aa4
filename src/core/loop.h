/* A nest of loops that walks several tensors together, whatever their strides. */
#pragma once

#include <arm_compute/core/tensor_info.h>

enum { AC_LOOP_MAX_RANK = 2 * AC_MAX_RANK + 1, AC_LOOP_MAX_OPERANDS = 4 };

/* Operand 0 is the one written. The strides are in bytes, and may be zero or negative. */
typedef struct ac_loop {
    int rank, operands;
    int64_t shape[AC_LOOP_MAX_RANK];
    ptrdiff_t strides[AC_LOOP_MAX_OPERANDS][AC_LOOP_MAX_RANK];
} ac_loop;

/* A simplified loop over every channel of every element of infos[0]. The other infos broadcast to
 * it, as in NumPy. All are resolved. */
ac_loop ac_loop_over(int count, const ac_tensor_info *const *infos);

/* Follows operand 0's order in memory, and merges axes where it can. At least one axis is left. */
void ac_loop_simplify(ac_loop *loop);

int64_t ac_loop_size(const ac_loop *loop);

/* Walks the rows of a loop: all axes but the last. */
typedef struct ac_cursor {
    int64_t index[AC_LOOP_MAX_RANK];
    ptrdiff_t offsets[AC_LOOP_MAX_OPERANDS];
} ac_cursor;

ac_cursor ac_cursor_at(const ac_loop *loop, int64_t row);

static inline void ac_cursor_advance(ac_cursor *cursor, const ac_loop *loop)
{
    for (int axis = loop->rank - 2; axis >= 0; axis--) {
        bool wraps = ++cursor->index[axis] == loop->shape[axis];
        ptrdiff_t steps = wraps ? 1 - (ptrdiff_t)loop->shape[axis] : 1;
        for (int i = 0; i < loop->operands; i++)
            cursor->offsets[i] += steps * loop->strides[i][axis];
        if (!wraps)
            return;
        cursor->index[axis] = 0;
    }
}

/* Copies `count` values of `size` bytes from one stride to another. */
void ac_copy_row(void *dst, ptrdiff_t dst_stride, const void *src, ptrdiff_t src_stride,
                 size_t count, size_t size);

/* Copies between two resolved infos of the same elements, on the calling thread. */
void ac_copy_elements(const ac_tensor_info *dst_info, void *dst, const ac_tensor_info *src_info,
                      const void *src);
