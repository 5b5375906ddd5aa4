/* Operators that read or change a shape, and leave the values as they lie. */
#include "import/onnx/compose.h"

static ac_tensor *identity(ac_onnx_node *node)
{
    ac_onnx_info(node, 0);
    return ac_onnx_input(node, 0);
}

static int64_t clamp_axis(int64_t axis, int rank)
{
    return ac_clamp(axis < 0 ? axis + rank : axis, 0, rank);
}

static ac_tensor *shape(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    int64_t start = clamp_axis(ac_onnx_int(node, "start", 0), info->rank);
    int64_t end = clamp_axis(ac_onnx_int(node, "end", info->rank), info->rank);
    return ac_onnx_constant(node, AC_TYPE_S64, AC_LIST(ac_max(end - start, 0)),
                            info->shape + start);
}

static ac_tensor *size(ac_onnx_node *node)
{
    int64_t elements = ac_tensor_info_elements(ac_onnx_info(node, 0));
    return ac_onnx_constant(node, AC_TYPE_S64, (ac_list){0}, &elements);
}

static ac_tensor *reshape(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    ac_onnx_info(node, 1);
    ac_list sizes = ac_onnx_input_list(node, 1);
    bool zero_copies = !ac_onnx_int(node, "allowzero", 0);
    for (int axis = 0; zero_copies && axis < ac_min(sizes.count, info->rank); axis++)
        if (sizes.values[axis] == 0)
            sizes.values[axis] = info->shape[axis];
    return ac_onnx_reshape(node, ac_onnx_input(node, 0), sizes);
}

static ac_tensor *flatten(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    int axis = ac_onnx_int(node, "axis", 1);
    axis = axis == info->rank ? axis : ac_onnx_axis(node, 0, axis);
    return ac_onnx_reshape(
        node, ac_onnx_input(node, 0),
        AC_LIST(ac_info_extent(info, 0, axis), ac_info_extent(info, axis, info->rank)));
}

static ac_tensor *squeeze(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    ac_list axes = ac_onnx_list_or_input(node, "axes", 1), sizes = {0};
    unsigned dropped = 0;
    for (int i = 0; i < axes.count; i++)
        dropped |= 1u << ac_onnx_axis(node, 0, axes.values[i]);
    for (int axis = 0; axis < info->rank; axis++)
        if (axes.count ? !(dropped >> axis & 1) : info->shape[axis] != 1)
            sizes.values[sizes.count++] = info->shape[axis];
    return ac_onnx_reshape(node, ac_onnx_input(node, 0), sizes);
}

static ac_tensor *unsqueeze(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    ac_list axes = ac_onnx_list_or_input(node, "axes", 1),
            sizes = {.count = info->rank + axes.count};
    if (sizes.count > AC_MAX_RANK)
        return AC_ONNX_FAIL(node, AC_UNSUPPORTED("the result has more than %d axes", AC_MAX_RANK));
    for (int i = 0; i < axes.count; i++) {
        int64_t axis = axes.values[i] < 0 ? axes.values[i] + sizes.count : axes.values[i];
        if (axis < 0 || axis >= sizes.count || sizes.values[axis])
            return AC_ONNX_FAIL(node,
                                AC_INVALID("axes %s cannot be added to %s",
                                           ac_describe_list(axes).text, ac_describe(info).text));
        sizes.values[axis] = 1;
    }
    for (int axis = 0, next = 0; axis < sizes.count; axis++)
        if (!sizes.values[axis])
            sizes.values[axis] = info->shape[next++];
    return ac_onnx_reshape(node, ac_onnx_input(node, 0), sizes);
}

const ac_onnx_operator ac_onnx_shapes[] = {
    {"Flatten", .convert = flatten},     {"Identity", .convert = identity},
    {"Reshape", .convert = reshape},     {"Shape", .convert = shape},
    {"Size", .convert = size},           {"Squeeze", .convert = squeeze},
    {"Unsqueeze", .convert = unsqueeze}, {0},
};
