#include <arm_compute/functions/blocks.h>

#include "ops/neural/window.h"
#include "ops/tensor/move.h"

static const ac_field fields[] = {AC_SIZE_FIELD(ac_channel_shuffle_params, groups), {0}};

static int groups_of(const ac_call *call)
{
    return ac_or_one(((const ac_channel_shuffle_params *)call->params)->groups);
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_rank(call, 0, 4));
    int64_t channels = ac_nhwc_of(src).channels;
    if (channels % groups_of(call) != 0)
        return AC_INVALID("%d groups do not divide the %" PRId64 " channels of %s", groups_of(call),
                          channels, ac_describe(src).text);
    return ac_infer_moved(call, 0, 0, ac_tensor_info_shape(src));
}

static ac_status shuffle(const ac_call *call)
{
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    ptrdiff_t groups = groups_of(call), members = (ptrdiff_t)src->info.shape[3] / groups;
    ac_move move = ac_move_begin(dst, src);
    for (int axis = 0; axis < 3; axis++)
        ac_move_axis(&move, src->info.shape[axis], ac_stride(dst, axis), ac_stride(src, axis));
    ac_move_axis(&move, members, groups * ac_stride(dst, 3), ac_stride(src, 3));
    ac_move_axis(&move, groups, ac_stride(dst, 3), members * ac_stride(src, 3));
    return ac_move_run(call, move);
}

const ac_operator ac_op_channel_shuffle = {
    .name = "channel_shuffle",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAITS_OF_MOVES,
    .infer = infer,
    .implementations = AC_MOVES(.run = shuffle),
};

ac_status ac_channel_shuffle_configure(ac_tensor *src, ac_tensor *dst,
                                       const ac_channel_shuffle_params *params,
                                       ac_function **function)
{
    return ac_configure(&ac_op_channel_shuffle, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
