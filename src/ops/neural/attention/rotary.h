#pragma once

#include <arm_compute/functions/attention.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

/* What happens to a row of `size` values. With nothing rotated, it is copied. */
typedef struct ac_rotation {
    size_t size, rotated;
    bool is_interleaved, is_half;
    bool has_angle_per_value; /* and not per pair */
} ac_rotation;

ac_rotation ac_rotation_of(const ac_call *call); /* of a rotary_embedding */

/* An operand with four axes, of which any new ones come first. An axis of size 1 has a stride of 0,
 * so that it broadcasts. */
ac_operand ac_with_four_axes(const ac_operand *operand);

static inline void *ac_row_of_head(const ac_operand *operand, int64_t batch, int64_t head,
                                   int64_t row)
{
    const size_t *strides = operand->info.strides;
    return ac_advance(operand->at.data,
                      (ptrdiff_t)(batch * strides[0] + head * strides[1] + row * strides[2]));
}

/* `dst` may be `src`. */
typedef void ac_rotary_kernel(void *dst, const void *src, const void *cosines, const void *sines,
                              const ac_rotation *rotation);
AC_DECLARE_KERNEL(ac_rotary_kernel, ac_rotate_row);

extern const ac_implementation ac_rotary_embedding_cpu, ac_rotary_embedding_cl;
