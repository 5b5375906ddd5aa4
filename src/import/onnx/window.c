#include "import/onnx/window.h"

enum { EXPLICIT, VALID, SAME_UPPER, SAME_LOWER };

ac_tensor *ac_onnx_as_image(ac_onnx_node *node, int index)
{
    const ac_tensor_info *info = ac_onnx_info(node, index);
    if (info->rank == 3)
        return ac_onnx_reshape(node, ac_onnx_input(node, index),
                               AC_LIST(info->shape[0], info->shape[1], 1, info->shape[2]));
    if (info->rank != 4)
        return AC_ONNX_FAIL(
            node, AC_UNSUPPORTED("input %d is %s, but only one or two spatial axes are supported",
                                 index, ac_describe(info).text));
    return ac_onnx_input(node, index);
}

ac_tensor *ac_onnx_from_image(ac_onnx_node *node, ac_tensor *image)
{
    ac_list shape = ac_onnx_shape_of(image);
    if (ac_onnx_info(node, 0)->rank != 3)
        return image;
    return ac_onnx_reshape(node, image, AC_LIST(shape.values[0], shape.values[1], shape.values[3]));
}

/* `pairs` lists, one after the other, each with a value for every spatial axis. */
static void read_pairs(ac_onnx_node *node, const char *name, int absent, int pairs, int *values)
{
    ac_list list = ac_onnx_list(node, name);
    int axes = ac_onnx_info(node, 0)->rank == 3 ? 1 : 2;
    bool is_valid = list.count == 0 || list.count == pairs * axes;
    for (int i = 0; i < 2 * pairs; i++)
        values[i] = absent;
    for (int i = 0; is_valid && i < list.count; i++) {
        is_valid = list.values[i] >= absent && list.values[i] <= AC_MAX_PARAMETER;
        values[axes == 1 ? 2 * i + 1 : i] = is_valid ? (int)list.values[i] : absent;
    }
    if (!is_valid)
        AC_ONNX_FAIL(node, AC_INVALID("%s is %s", name, ac_describe_list(list).text));
}

void ac_onnx_pair(ac_onnx_node *node, const char *name, int absent, int *pair)
{
    read_pairs(node, name, absent, 1, pair);
}

ac_onnx_window ac_onnx_window_of(ac_onnx_node *node, const ac_tensor *image,
                                 const ac_tensor *weights)
{
    ac_onnx_window window;
    int pads[4];
    ac_onnx_pair(node, "kernel_shape", 1, window.size);
    ac_onnx_pair(node, "strides", 1, window.stride);
    ac_onnx_pair(node, "dilations", 1, window.dilation);
    read_pairs(node, "pads", 0, 2, pads);
    int mode = ac_onnx_choice(node, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER");

    for (int axis = 0; image && axis < 2; axis++) {
        if (weights)
            window.size[axis] = (int)ac_min(weights->info.shape[2 + axis], AC_MAX_PARAMETER);
        if (mode == EXPLICIT)
            continue;
        int64_t size = image->info.shape[2 + axis], stride = window.stride[axis];
        int64_t reach = (int64_t)(window.size[axis] - 1) * window.dilation[axis] + 1;
        int64_t needed = (ac_divide_up(size, stride) - 1) * stride + reach - size;
        int total = mode == VALID ? 0 : (int)ac_clamp(needed, 0, AC_MAX_PARAMETER);
        pads[axis] = (total + (mode == SAME_LOWER)) / 2;
        pads[2 + axis] = total - pads[axis];
    }
    window.padding = (ac_padding){pads[0], pads[1], pads[2], pads[3]};
    return window;
}
