#include "ops/neural/window.h"

ac_nhwc ac_nhwc_of(const ac_tensor_info *info)
{
    const int64_t *shape = info->shape;
    if (info->layout == AC_LAYOUT_NCHW)
        return (ac_nhwc){shape[0], {shape[2], shape[3]}, shape[1]};
    return (ac_nhwc){shape[0], {shape[1], shape[2]}, shape[3]};
}

ac_tensor_info ac_info_from_nhwc(const ac_tensor_info *like, ac_nhwc sizes)
{
    int64_t height = sizes.size[0], width = sizes.size[1];
    return ac_info_reshaped(like, like->layout == AC_LAYOUT_NCHW
                                      ? AC_LIST(sizes.batch, sizes.channels, height, width)
                                      : AC_LIST(sizes.batch, height, width, sizes.channels));
}

ac_window ac_window_of(const int64_t *size, const int *stride, const int *dilation,
                       ac_padding padding)
{
    return (ac_window){
        .size = {size[0], size[1]},
        .stride = {ac_or_one(stride[0]), ac_or_one(stride[1])},
        .dilation = {ac_or_one(dilation[0]), ac_or_one(dilation[1])},
        .before = {padding.top, padding.left},
        .after = {padding.bottom, padding.right},
    };
}

ac_status ac_window_positions(const ac_window *window, const int64_t *input, bool round_up,
                              int64_t *output)
{
    int64_t reach[2], padded[2];
    for (int axis = 0; axis < 2; axis++) {
        if (window->size[axis] < 1 || ac_max(window->size[axis], input[axis]) > AC_MAX_PARAMETER)
            return AC_INVALID("a %" PRId64 "x%" PRId64 " kernel cannot slide over %" PRId64
                              "x%" PRId64 " pixels",
                              window->size[0], window->size[1], input[0], input[1]);
        reach[axis] = ac_window_reach(window, axis);
        padded[axis] = window->before[axis] + input[axis] + window->after[axis];
    }
    for (int axis = 0; axis < 2; axis++) {
        int64_t stride = window->stride[axis];
        int64_t room = padded[axis] - reach[axis] + (round_up ? stride - 1 : 0);
        if (room < 0)
            return AC_INVALID("the kernel covers %" PRId64 "x%" PRId64
                              " pixels, but the padded input has only %" PRId64 "x%" PRId64,
                              reach[0], reach[1], padded[0], padded[1]);
        output[axis] = room / stride + 1;
        if (round_up && (output[axis] - 1) * stride >= window->before[axis] + input[axis])
            output[axis]--;
    }
    return AC_OK;
}
