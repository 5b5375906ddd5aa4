#include <arm_compute/functions/blocks.h>

#include "ops/neural/window.h"
#include "ops/tensor/move.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_upsample_params, stride),
    AC_PADDING_FIELD(ac_upsample_params, padding),
    {0},
};

static ac_window spacing_of(const ac_call *call)
{
    const ac_upsample_params *params = call->params;
    return ac_window_of((int64_t[]){1, 1}, params->stride, (int[]){1, 1}, params->padding);
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_rank(call, 0, 4));
    ac_window spacing = spacing_of(call);
    ac_nhwc sizes = ac_nhwc_of(src);
    for (int axis = 0; axis < 2; axis++) {
        int64_t size = sizes.size[axis], edges = spacing.before[axis] + spacing.after[axis];
        sizes.size[axis] =
            size ? ac_extent_add(ac_extent_multiply(size - 1, spacing.stride[axis]), 1 + edges)
                 : edges;
    }
    ac_tensor_info dst = ac_info_from_nhwc(src, sizes);
    return ac_infer_moved(call, 0, 0, ac_tensor_info_shape(&dst));
}

static ac_status upsample(const ac_call *call)
{
    ac_operand zero = ac_constant(call), spots = call->outputs[0];
    AC_TRY(ac_move_all(call, &spots, &zero));
    ac_window spacing = spacing_of(call);
    for (int axis = 0; axis < 2; axis++) {
        spots = ac_operand_part(&spots, 1 + axis, spacing.before[axis],
                                call->inputs[0].info.shape[1 + axis]);
        spots.info.strides[1 + axis] *= (size_t)spacing.stride[axis];
    }
    return ac_move_all(call, &spots, &call->inputs[0]);
}

const ac_operator ac_op_upsample = {
    .name = "upsample",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .implementations = AC_MOVES(.plan = ac_plan_constant, .pack = ac_pack_zero, .run = upsample),
};

ac_status ac_upsample_configure(ac_tensor *src, ac_tensor *dst, const ac_upsample_params *params,
                                ac_function **function)
{
    return ac_configure(&ac_op_upsample, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
