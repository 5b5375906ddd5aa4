#include "ops/neural/attention/rotary.h"

static void rotate_heads(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    ac_rotary_kernel *rotate = AC_KERNEL(call, ac_rotate_row);
    ac_rotation rotation = ac_rotation_of(call);
    ac_operand src = ac_with_four_axes(&call->inputs[0]), dst = ac_with_four_axes(call->outputs);
    ac_operand cosines = ac_with_four_axes(&call->inputs[1]);
    ac_operand sines = ac_with_four_axes(&call->inputs[2]);
    for (int64_t item = begin; item < end; item++) {
        int64_t batch = item / src.info.shape[1], head = item % src.info.shape[1];
        for (int64_t row = 0; row < src.info.shape[2]; row++)
            rotate(ac_row_of_head(&dst, batch, head, row), ac_row_of_head(&src, batch, head, row),
                   ac_row_of_head(&cosines, batch, head, row),
                   ac_row_of_head(&sines, batch, head, row), &rotation);
    }
}

static ac_status run(const ac_call *call)
{
    ac_operand src = ac_with_four_axes(&call->inputs[0]);
    ac_parallel_for(call, ac_info_extent(&src.info, 0, 2), 2 * ac_info_extent(&src.info, 2, 4),
                    rotate_heads, call);
    return AC_OK;
}

const ac_implementation ac_rotary_embedding_cpu = {
    .name = "rows",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_TOO,
    .run = run,
};
