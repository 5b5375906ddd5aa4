#include "ops/tensor/reshape/channels.h"

#include "ops/tensor/move.h"

static ac_status infer_channels(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_list shape = ac_tensor_info_shape(src);
    int64_t parts = shape.count ? shape.values[--shape.count] : 0;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES));
    if (parts != 1 && parts != 2)
        return AC_INVALID("src is %s, but its last axis must be 1 or 2", ac_describe(src).text);
    call->outputs[0].info = ac_array_info(src->type, shape);
    call->outputs[0].info.channels = (int)parts;
    return AC_OK;
}

static ac_status infer_axis(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_list shape = ac_tensor_info_shape(src);
    int axis;
    AC_TRY(ac_insert_axis(&shape, -1, src->channels, &axis));
    call->outputs[0].info = ac_array_info(src->type, shape);
    return AC_OK;
}

/* The operand of the lower rank has the channels. */
static ac_status run(const ac_call *call)
{
    ac_operand src = call->inputs[0], dst = call->outputs[0];
    ac_tensor_info *info = src.info.rank < dst.info.rank ? &src.info : &dst.info;
    info->shape[info->rank] = info->channels;
    info->strides[info->rank++] = ac_data_type_size(info->type);
    info->channels = 1;
    return ac_move_all(call, &dst, &src);
}

const ac_operator ac_op_axis_to_channels = {
    .name = "axis_to_channels",
    .inputs = "src",
    .outputs = "dst",
    .infer = infer_channels,
    .implementations = AC_MOVES(.run = run),
};

const ac_operator ac_op_channels_to_axis = {
    .name = "channels_to_axis",
    .inputs = "src",
    .outputs = "dst",
    .infer = infer_axis,
    .implementations = AC_MOVES(.run = run),
};
