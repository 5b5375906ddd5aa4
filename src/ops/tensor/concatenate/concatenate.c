#include <arm_compute/functions/concatenate.h>

#include "ops/tensor/move.h"

enum { CONCATENATE, STACK };

static const ac_field fields[] = {AC_AXIS_FIELD(ac_concatenate_params), {0}};

static ac_status infer(ac_call *call)
{
    const ac_concatenate_params *params = call->params;
    const ac_tensor_info *first = &call->inputs[0].info;
    bool stacks = call->op->variant == STACK;
    ac_list shape = ac_tensor_info_shape(first);
    int axis;
    AC_TRY(stacks ? ac_insert_axis(&shape, params->axis, call->input_count, &axis)
                  : ac_resolve_axis(first, params->axis, &axis));
    for (int i = 1; i < call->input_count; i++) {
        const ac_tensor_info *part = &call->inputs[i].info;
        ac_tensor_info expected = *first;
        if (!stacks) {
            expected.shape[axis] = part->shape[axis];
            shape.values[axis] = ac_extent_add(shape.values[axis], part->shape[axis]);
        }
        if (!ac_same_shape(part, &expected))
            return AC_INVALID("part %d is %s, which does not join %s on axis %d", i,
                              ac_describe(part).text, ac_describe(first).text, axis);
        AC_TRY(ac_expect_same_values(call, i));
    }
    return ac_infer_moved(call, 0, 0, shape);
}

static ac_status join(const ac_call *call)
{
    const ac_concatenate_params *params = call->params;
    const ac_operand *dst = &call->outputs[0];
    bool stacks = call->op->variant == STACK;
    int joined = ac_axis_from_zero(params->axis, dst->info.rank);
    ptrdiff_t position = 0;
    for (int i = 0; i < call->input_count; i++) {
        const ac_operand *part = &call->inputs[i];
        ac_move move = ac_move_begin(dst, part);
        move.dst_offset = position * ac_stride(dst, joined);
        for (int axis = 0; axis < part->info.rank; axis++)
            ac_move_axis(&move, part->info.shape[axis],
                         ac_stride(dst, axis + (stacks && axis >= joined)), ac_stride(part, axis));
        AC_TRY(ac_move_run(call, move));
        position += stacks ? 1 : (ptrdiff_t)part->info.shape[joined];
    }
    return AC_OK;
}

const ac_operator ac_op_concatenate = {
    .name = "concatenate",
    .inputs = "part+",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_concatenate_params),
    .traits = AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .implementations = AC_MOVES(.run = join),
};

const ac_operator ac_op_stack = {
    .name = "stack",
    .inputs = "part+",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_concatenate_params),
    .variant = STACK,
    .infer = infer,
    .implementations = AC_MOVES(.run = join),
};

ac_status ac_concatenate_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                                   const ac_concatenate_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_concatenate, (ac_tensors){count, parts}, AC_TENSORS(dst), params,
                        function);
}

ac_status ac_stack_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                             const ac_concatenate_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_stack, (ac_tensors){count, parts}, AC_TENSORS(dst), params,
                        function);
}
