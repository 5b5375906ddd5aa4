#include "import/onnx/window.h"

enum { EXPLICIT, VALID, SAME_UPPER, SAME_LOWER };

ac_tensor *ac_onnx_as_image(ac_import_node *node, int index)
{
    const ac_tensor_info *info = ac_import_info(node, index);
    if (info->rank == 3)
        return ac_import_reshape(node, ac_import_input(node, index),
                                 AC_LIST(info->shape[0], info->shape[1], 1, info->shape[2]));
    if (info->rank != 4)
        return AC_IMPORT_FAIL(
            node, AC_UNSUPPORTED("input %d is %s, but only one or two spatial axes are supported",
                                 index, ac_describe(info).text));
    return ac_import_input(node, index);
}

ac_tensor *ac_onnx_from_image(ac_import_node *node, ac_tensor *image)
{
    ac_list shape = ac_import_shape_of(image);
    if (ac_import_info(node, 0)->rank != 3)
        return image;
    return ac_import_reshape(node, image,
                             AC_LIST(shape.values[0], shape.values[1], shape.values[3]));
}

int ac_onnx_y_axis(ac_import_node *node)
{
    return ac_import_info(node, 0)->rank - 4;
}

/* `pairs` lists, one after the other, each with a value for every spatial axis. */
static void read_pairs(ac_import_node *node, const ac_onnx_window *window, const char *name,
                       int absent, int pairs, int *values)
{
    ac_list list = ac_onnx_list(node, name);
    int axes = ac_import_info(node, 0)->rank - 2;
    bool is_valid = list.count == 0 || list.count == pairs * axes;
    for (int i = 0; i < list.count; i++)
        is_valid &= list.values[i] >= absent && list.values[i] <= AC_MAX_PARAMETER;
    for (int i = 0; i < 2 * pairs; i++) {
        int axis = window->y_axis + i % 2;
        values[i] =
            is_valid && list.count && axis >= 0 ? (int)list.values[i / 2 * axes + axis] : absent;
    }
    if (!is_valid)
        AC_IMPORT_FAIL(node, AC_INVALID("%s is %s", name, ac_describe_list(list).text));
}

/* Returns auto_pad. */
static int read_window(ac_import_node *node, const ac_tensor *weights, ac_onnx_window *window,
                       int *pads)
{
    read_pairs(node, window, "kernel_shape", 1, 1, window->size);
    read_pairs(node, window, "strides", 1, 1, window->stride);
    read_pairs(node, window, "dilations", 1, 1, window->dilation);
    read_pairs(node, window, "pads", 0, 2, pads);
    for (int axis = 0; weights && axis < 2; axis++)
        window->size[axis] = (int)ac_min(weights->info.shape[2 + axis], AC_MAX_PARAMETER);
    return ac_onnx_choice(node, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER");
}

/* The length that so many positions of the window cover. */
static int64_t span_of(const ac_onnx_window *window, int axis, int64_t positions)
{
    return (ac_min(positions, INT32_MAX) - 1) * window->stride[axis] +
           (int64_t)(window->size[axis] - 1) * window->dilation[axis] + 1;
}

static void share_out(int64_t total, bool more_first, int *before, int *after)
{
    total = ac_clamp(total, 0, AC_MAX_PARAMETER);
    *before = (int)(total + more_first) / 2;
    *after = (int)total - *before;
}

ac_onnx_window ac_onnx_window_of(ac_import_node *node, const ac_tensor *image,
                                 const ac_tensor *weights, int y_axis)
{
    ac_onnx_window window = {.y_axis = y_axis};
    int pads[4], mode = read_window(node, weights, &window, pads);
    for (int axis = 0; image && mode != EXPLICIT && axis < 2; axis++) {
        int64_t size = image->info.shape[2 + axis];
        int64_t needed = span_of(&window, axis, ac_divide_up(size, window.stride[axis])) - size;
        share_out(mode == VALID ? 0 : needed, mode == SAME_LOWER, &pads[axis], &pads[2 + axis]);
    }
    window.padding = (ac_padding){pads[0], pads[1], pads[2], pads[3]};
    return window;
}

ac_onnx_window ac_onnx_transposed_window_of(ac_import_node *node, const ac_tensor *image,
                                            const ac_tensor *weights)
{
    ac_onnx_window window = {.y_axis = ac_onnx_y_axis(node)};
    int pads[4], wanted[2], mode = read_window(node, weights, &window, pads);
    bool has_shape = ac_onnx_has(node, "output_shape");
    read_pairs(node, &window, "output_shape", 1, 1, wanted);
    read_pairs(node, &window, "output_padding", 0, 1, window.output_padding);
    for (int axis = 0; image && (has_shape || mode != EXPLICIT) && axis < 2; axis++) {
        int64_t size = ac_min(image->info.shape[2 + axis], INT32_MAX);
        int *extra = &window.output_padding[axis];
        int64_t excess = span_of(&window, axis, size) + *extra -
                         (has_shape ? wanted[axis] : size * window.stride[axis]);
        excess = has_shape || mode != VALID ? excess : 0;
        share_out(excess, mode != SAME_UPPER, &pads[axis], &pads[2 + axis]);
        *extra = (int)ac_min(*extra - ac_min(excess, 0), INT32_MAX);
    }
    window.padding = (ac_padding){pads[0], pads[1], pads[2], pads[3]};
    return window;
}

ac_convolution_params ac_onnx_convolution_params(ac_import_node *node, const ac_tensor *image,
                                                 const ac_tensor *weights)
{
    ac_onnx_window window = ac_onnx_window_of(node, image, weights, ac_onnx_y_axis(node));
    return (ac_convolution_params){
        .stride = {window.stride[0], window.stride[1]},
        .dilation = {window.dilation[0], window.dilation[1]},
        .padding = window.padding,
        .groups = ac_onnx_int(node, "group", 1),
    };
}
