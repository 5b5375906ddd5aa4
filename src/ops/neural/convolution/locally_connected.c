#include "ops/neural/convolution/convolution.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_locally_connected_params, stride),
    AC_PADDING_FIELD(ac_locally_connected_params, padding),
    AC_ACTIVATION_FIELDS(ac_locally_connected_params),
    {0},
};

/* The filters of one position. */
static ac_nhwc kernel_of(const ac_tensor_info *weights)
{
    const int64_t *shape = weights->shape;
    ac_tensor_info filters = {.shape = {shape[1], shape[2], shape[3], shape[4]},
                              .layout = weights->layout};
    return ac_nhwc_of(&filters);
}

ac_window ac_locally_connected_window(const ac_call *call)
{
    const ac_locally_connected_params *params = call->params;
    ac_nhwc kernel = kernel_of(&call->inputs[AC_WEIGHTS].info);
    return ac_window_of(kernel.size, params->stride, (const int[]){1, 1}, params->padding);
}

static ac_status infer(ac_call *call)
{
    for (int i = AC_SRC; i <= AC_WEIGHTS; i++) {
        AC_TRY(ac_expect_same_floats(call, i));
        AC_TRY(ac_expect_rank(call, i, i == AC_SRC ? 4 : 5));
    }
    const ac_tensor_info *src = &call->inputs[AC_SRC].info,
                         *weights = &call->inputs[AC_WEIGHTS].info;
    ac_nhwc in = ac_nhwc_of(src), kernel = kernel_of(weights);
    if (kernel.channels != in.channels)
        return AC_INVALID("weights have %" PRId64 " input channels, but src %s has %" PRId64,
                          kernel.channels, ac_describe_shape(src).text, in.channels);
    ac_window window = ac_locally_connected_window(call);
    ac_nhwc out = {.batch = in.batch, .channels = kernel.batch};
    AC_TRY(ac_window_positions(&window, in.size, false, out.size));
    if (weights->shape[0] != out.size[0] * out.size[1])
        return AC_INVALID("weights are for %" PRId64 " positions, but dst has %" PRId64 "x%" PRId64,
                          weights->shape[0], out.size[0], out.size[1]);
    call->outputs[0].info = ac_info_from_nhwc(src, out);
    call->operations = 2.0 * (double)in.batch * (double)ac_tensor_info_elements(weights);
    ac_tensor_info bias = ac_array_info(src->type, AC_LIST(weights->shape[0], out.channels));
    bias = ac_info_resolved(&bias);
    return ac_expect_like(call, AC_BIAS, &bias);
}

const ac_operator ac_op_locally_connected = {
    .name = "locally_connected",
    .inputs = "src weights bias?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_PRODUCT,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_locally_connected_cpu, AC_OPENCL(&ac_locally_connected_cl)),
};

ac_status ac_locally_connected_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *bias,
                                         ac_tensor *dst, const ac_locally_connected_params *params,
                                         ac_function **function)
{
    return ac_configure(&ac_op_locally_connected, AC_TENSORS(src, weights, bias), AC_TENSORS(dst),
                        params, function);
}
