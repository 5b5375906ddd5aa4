#include <arm_compute/functions/rearrange.h>

#include "ops/tensor/move.h"

enum { ANY_AXES, LAST_TWO_AXES };

static const ac_field fields[] = {AC_LIST_FIELD(ac_permute_params, order), {0}};

static ac_list order_of(const ac_call *call)
{
    const ac_permute_params *params = call->params;
    bool transposes = call->op->variant == LAST_TWO_AXES;
    if (!transposes && params->order.count)
        return params->order;
    int rank = call->inputs[0].info.rank, kept = transposes ? rank - 2 : 0;
    ac_list order = {.count = rank};
    for (int axis = 0; axis < rank; axis++)
        order.values[axis] = axis < kept ? axis : rank - 1 - (axis - kept);
    return order;
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    if (call->op->variant == LAST_TWO_AXES && src->rank < 2)
        return AC_INVALID("src is %s, but must have at least two axes", ac_describe(src).text);
    ac_list order = order_of(call), shape = {.count = src->rank};
    if (order.count != src->rank)
        return AC_INVALID("the order %s must name each axis of %s", ac_describe_list(order).text,
                          ac_describe(src).text);
    int axes[AC_MAX_RANK];
    AC_TRY(ac_resolve_axes(src, order, axes));
    for (int axis = 0; axis < order.count; axis++)
        shape.values[axis] = src->shape[axes[axis]];
    return ac_infer_moved(call, 0, 0, shape);
}

static bool view(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    (void)output;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_list order = order_of(call);
    for (int axis = 0; axis < src->rank; axis++)
        strides[axis] = src->strides[ac_axis_from_zero(order.values[axis], src->rank)];
    *offset = 0;
    return ac_tensor_info_elements(src) > 0;
}

const ac_operator ac_op_permute = {
    .name = "permute",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

ac_status ac_permute_configure(ac_tensor *src, ac_tensor *dst, const ac_permute_params *params,
                               ac_function **function)
{
    return ac_configure(&ac_op_permute, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_transpose = {
    .name = "transpose",
    .inputs = "src",
    .outputs = "dst",
    .traits = AC_TRAIT_FOLLOWS_F16,
    .variant = LAST_TWO_AXES,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

ac_status ac_transpose_configure(ac_tensor *src, ac_tensor *dst, ac_function **function)
{
    return ac_configure(&ac_op_transpose, AC_TENSORS(src), AC_TENSORS(dst), NULL, function);
}
