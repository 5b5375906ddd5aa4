#include "ops/neural/pooling/quantized_pooling.h"

static const char *const kinds[] = {"max", "average", "l2"};

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_pooling_params, kind, kinds),
    AC_SIZE_FIELD(ac_pooling_params, size),
    AC_SIZE_FIELD(ac_pooling_params, stride),
    AC_SIZE_FIELD(ac_pooling_params, dilation),
    AC_PADDING_FIELD(ac_pooling_params, padding),
    AC_BOOL_FIELD(ac_pooling_params, include_padding),
    AC_BOOL_FIELD(ac_pooling_params, round_up),
    AC_END_OF_ALL_MEMBERS,
};

ac_window ac_pooling_window(const ac_call *call)
{
    const ac_pooling_params *params = call->params;
    ac_nhwc src = ac_nhwc_of(&call->inputs[0].info);
    int64_t size[2];
    for (int axis = 0; axis < 2; axis++)
        size[axis] = params->size[axis] ? params->size[axis] : src.size[axis];
    return ac_window_of(size, params->stride, params->dilation, params->padding);
}

int64_t ac_pooling_count(const ac_call *call, const ac_window *window, int axis, ac_taps inside)
{
    const ac_pooling_params *params = call->params;
    if (!params->include_padding)
        return inside.end - inside.first;
    int64_t room = call->inputs[0].info.shape[1 + axis] + window->after[axis] - inside.origin;
    return ac_min(window->size[axis], ac_divide_up(room, window->dilation[axis]));
}

static ac_status check_quantized(const ac_call *call, const ac_window *window, ac_nhwc in)
{
    if (((const ac_pooling_params *)call->params)->kind == AC_POOLING_L2)
        return AC_UNSUPPORTED("L2 pooling takes no quantised tensors");
    int64_t rows = ac_min(window->size[0], in.size[0]),
            columns = ac_min(window->size[1], in.size[1]);
    if (columns && rows > AC_MAX_POOLED_BYTES / columns)
        return AC_UNSUPPORTED("a window of %" PRId64 "x%" PRId64 " has over 2^23 quantised values",
                              rows, columns);
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    const ac_pooling_params *params = call->params;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES | AC_ASYMMETRIC8_TYPES));
    AC_TRY(ac_expect_rank(call, 0, 4));
    ac_nhwc in = ac_nhwc_of(&call->inputs[0].info), out = in;
    ac_window window = ac_pooling_window(call);
    AC_TRY(ac_window_positions(&window, in.size, params->round_up, out.size));
    if (ac_is_quantized(&call->inputs[0].info))
        AC_TRY(check_quantized(call, &window, in));
    return ac_infer_layer_output(call, ac_info_from_nhwc(&call->inputs[0].info, out),
                                 AC_ASYMMETRIC8_TYPES);
}

static unsigned traits_for(const void *params)
{
    return ((const ac_pooling_params *)params)->kind == AC_POOLING_MAX ? AC_TRAIT_SELECTS : 0;
}

const ac_operator ac_op_pooling = {
    .name = "pooling",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_FOLLOWS_F16,
    .traits_for = traits_for,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_pooling_f16_cpu, &ac_pooling_cpu, &ac_quantized_pooling_cpu,
                           AC_OPENCL(&ac_pooling_cl), AC_OPENCL(&ac_quantized_pooling_cl)),
};

ac_status ac_pooling_configure(ac_tensor *src, ac_tensor *dst, const ac_pooling_params *params,
                               ac_function **function)
{
    return ac_configure(&ac_op_pooling, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
