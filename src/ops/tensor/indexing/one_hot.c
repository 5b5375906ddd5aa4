/* Fills dst with the first value, and scatters the second. */
#include "ops/tensor/indexing/indexing.h"

enum { INDICES, VALUES };

static const ac_field fields[] = {
    AC_INT_FIELD(ac_one_hot_params, depth, 1, AC_MAX_PARAMETER),
    AC_AXIS_FIELD(ac_one_hot_params),
    {0},
};

static ac_status infer(ac_call *call)
{
    const ac_one_hot_params *params = call->params;
    AC_TRY(ac_expect_type(call, INDICES, AC_INDEX_TYPES));
    AC_TRY(ac_expect_vector(call, VALUES, call->inputs[VALUES].info.type, 2));
    ac_list shape = ac_tensor_info_shape(&call->inputs[INDICES].info);
    int axis;
    AC_TRY(ac_insert_axis(&shape, params->axis, params->depth, &axis));
    return ac_infer_moved(call, 0, VALUES, shape);
}

static ac_status one_hot(const ac_call *call)
{
    const ac_one_hot_params *params = call->params;
    const ac_operand *indices = &call->inputs[INDICES], *dst = &call->outputs[0];
    ac_operand off = ac_operand_part(&call->inputs[VALUES], 0, 0, 1);
    ac_operand on = ac_operand_part(&call->inputs[VALUES], 0, 1, 1);
    AC_TRY(ac_move_all(call, dst, &off));
    ac_indexing walk = ac_indexing_begin(AC_SCATTER_REPLACE, &on, dst, indices);
    walk.first_axis = ac_axis_from_zero(params->axis, dst->info.rank);
    for (int axis = 0; axis < indices->info.rank; axis++)
        ac_indexing_axis(&walk, indices->info.shape[axis], 0,
                         ac_stride(dst, axis + (axis >= walk.first_axis)),
                         ac_stride(indices, axis));
    return ac_indexing_run(call, &walk);
}

const ac_operator ac_op_one_hot = {
    .name = "one_hot",
    .inputs = "indices values",
    .outputs = "dst",
    .fields = fields,
    .variant = AC_INDICES_ANY,
    .infer = infer,
    .implementations = AC_MOVES(.run = one_hot),
};

ac_status ac_one_hot_configure(ac_tensor *indices, ac_tensor *values, ac_tensor *dst,
                               const ac_one_hot_params *params, ac_function **function)
{
    return ac_configure(&ac_op_one_hot, AC_TENSORS(indices, values), AC_TENSORS(dst), params,
                        function);
}
