#include "import/onnx/compose.h"

#include <arm_compute/functions/cast.h>
#include <arm_compute/functions/concatenate.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/reshape.h>

ac_list ac_onnx_axes(int first, int end)
{
    ac_list axes = {0};
    for (int axis = first; axis < end; axis++)
        axes.values[axes.count++] = axis;
    return axes;
}

int64_t ac_onnx_integer(double value)
{
    int64_t integer;
    ac_scalar_store(AC_TYPE_S64, &integer, value);
    return integer;
}

ac_tensor *ac_onnx_constant(ac_onnx_node *node, ac_data_type type, ac_list shape,
                            const void *values)
{
    ac_tensor_info info = ac_onnx_array(type, shape);
    ac_tensor *tensor = NULL;
    AC_ONNX_FAIL(node, ac_lowering_constant(node->lowering, &info, values, &tensor));
    return node->status == AC_OK ? tensor : NULL;
}

ac_tensor *ac_onnx_scalar(ac_onnx_node *node, ac_data_type type, double value)
{
    int64_t storage;
    ac_scalar_store(type, &storage, value);
    return ac_onnx_constant(node, type, (ac_list){0}, &storage);
}

/* The parameters of `range` are floats, which cannot hold every count. */
ac_tensor *ac_onnx_count_up(ac_onnx_node *node, int64_t count)
{
    ac_tensor *ones = ac_onnx_broadcast(node, ac_onnx_scalar(node, AC_TYPE_S64, 1), AC_LIST(count));
    return ac_onnx_apply(node, &ac_op_cumulative_sum, AC_TENSORS(ones),
                         &(ac_cumulative_sum_params){.exclusive = true});
}

ac_tensor *ac_onnx_reshape(ac_onnx_node *node, ac_tensor *tensor, ac_list shape)
{
    if (tensor && ac_same_list(ac_onnx_shape_of(tensor), shape))
        return tensor;
    return ac_onnx_apply(node, &ac_op_reshape, AC_TENSORS(tensor), &(ac_reshape_params){shape});
}

ac_tensor *ac_onnx_permute(ac_onnx_node *node, ac_tensor *tensor, ac_list order)
{
    if (tensor && ac_same_list(ac_onnx_axes(0, tensor->info.rank), order))
        return tensor;
    return ac_onnx_apply(node, &ac_op_permute, AC_TENSORS(tensor), &(ac_permute_params){order});
}

ac_tensor *ac_onnx_slice(ac_onnx_node *node, ac_tensor *tensor, int axis, int64_t start,
                         int64_t end)
{
    if (tensor && axis < tensor->info.rank && start == 0 && end == tensor->info.shape[axis])
        return tensor;
    ac_slice_params params = {AC_LIST(start), AC_LIST(end), .axes = AC_LIST(axis)};
    return ac_onnx_apply(node, &ac_op_slice, AC_TENSORS(tensor), &params);
}

ac_tensor *ac_onnx_cast(ac_onnx_node *node, ac_tensor *tensor, ac_data_type type)
{
    if (tensor && tensor->info.type == type)
        return tensor;
    return ac_onnx_apply(node, &ac_op_cast, AC_TENSORS(tensor), &(ac_cast_params){.type = type});
}

ac_tensor *ac_onnx_pick(ac_onnx_node *node, ac_tensor *tensor, int axis, int64_t position)
{
    ac_list shape = ac_onnx_shape_of(tensor), rest = {0};
    for (int i = 0; i < shape.count; i++)
        if (i != axis)
            rest.values[rest.count++] = shape.values[i];
    return ac_onnx_reshape(node, ac_onnx_slice(node, tensor, axis, position, position + 1), rest);
}

ac_tensor *ac_onnx_broadcast(ac_onnx_node *node, ac_tensor *tensor, ac_list shape)
{
    return ac_onnx_apply(node, &ac_op_broadcast, AC_TENSORS(tensor), &(ac_broadcast_params){shape});
}

ac_tensor *ac_onnx_join(ac_onnx_node *node, ac_tensors parts, int axis)
{
    if (parts.count == 1 && parts.items[0])
        return parts.items[0];
    return ac_onnx_apply(node, &ac_op_concatenate, parts, &(ac_concatenate_params){axis});
}

ac_tensor *ac_onnx_activate(ac_onnx_node *node, ac_tensor *tensor, ac_activation activation)
{
    return ac_onnx_apply(node, &ac_op_activation, AC_TENSORS(tensor), &activation);
}

ac_tensor *ac_onnx_unary(ac_onnx_node *node, ac_unary operation, ac_tensor *tensor)
{
    return ac_onnx_apply(node, &ac_op_elementwise_unary, AC_TENSORS(tensor),
                         &(ac_unary_params){operation});
}

ac_tensor *ac_onnx_binary(ac_onnx_node *node, const ac_operator *op, ac_tensor *a, ac_tensor *b)
{
    return ac_onnx_apply(node, op, AC_TENSORS(a, b), NULL);
}

ac_tensor *ac_onnx_with_scalar(ac_onnx_node *node, const ac_operator *op, ac_tensor *a, double b)
{
    return ac_onnx_binary(node, op, a, a ? ac_onnx_scalar(node, a->info.type, b) : NULL);
}

ac_tensor *ac_onnx_compare(ac_onnx_node *node, ac_comparison_operation operation, ac_tensor *a,
                           ac_tensor *b)
{
    return ac_onnx_apply(node, &ac_op_comparison, AC_TENSORS(a, b),
                         &(ac_comparison_params){operation});
}

ac_tensor *ac_onnx_select(ac_onnx_node *node, ac_tensor *condition, ac_tensor *a, ac_tensor *b)
{
    return ac_onnx_apply(node, &ac_op_select, AC_TENSORS(condition, a, b), NULL);
}

ac_tensor *ac_onnx_reduce(ac_onnx_node *node, ac_reduction operation, ac_tensor *tensor,
                          ac_list axes)
{
    return ac_onnx_apply(node, &ac_op_reduction_operation, AC_TENSORS(tensor),
                         &(ac_reduction_params){operation, axes, .keep_dims = true});
}
