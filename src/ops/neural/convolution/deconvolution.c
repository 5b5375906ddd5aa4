#include "ops/neural/convolution/convolution.h"

#include "ops/neural/gemm/quantized_product.h"
#include "ops/quantized_common/layer.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_deconvolution_params, stride),
    AC_SIZE_FIELD(ac_deconvolution_params, dilation),
    AC_PADDING_FIELD(ac_deconvolution_params, padding),
    AC_SIZE_FIELD(ac_deconvolution_params, output_padding),
    AC_SIZE_FIELD(ac_deconvolution_params, groups),
    AC_ACTIVATION_FIELDS(ac_deconvolution_params),
    {0},
};

ac_window ac_deconvolution_window(const ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    ac_nhwc kernel = ac_nhwc_of(&call->inputs[AC_WEIGHTS].info);
    return ac_window_of(kernel.size, params->stride, params->dilation, params->padding);
}

static ac_status infer_size(const ac_call *call, const int64_t *input, int64_t *output)
{
    const ac_deconvolution_params *params = call->params;
    ac_window window = ac_deconvolution_window(call);
    for (int axis = 0; axis < 2; axis++) {
        if (ac_min(window.size[axis], input[axis]) < 1 ||
            ac_max(window.size[axis], input[axis]) > AC_MAX_PARAMETER)
            return AC_INVALID("a %" PRId64 "x%" PRId64 " kernel cannot spread %" PRId64 "x%" PRId64
                              " pixels",
                              window.size[0], window.size[1], input[0], input[1]);
        int64_t full = (input[axis] - 1) * window.stride[axis] + ac_window_reach(&window, axis) +
                       params->output_padding[axis];
        output[axis] = full - window.before[axis] - window.after[axis];
        if (output[axis] < 1)
            return AC_INVALID(
                "a padding of %" PRId64 " and %" PRId64 " leaves none of %" PRId64 " %s",
                window.before[axis], window.after[axis], full, axis ? "columns" : "rows");
    }
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    bool is_quantized = ac_is_quantized(&call->inputs[AC_SRC].info);
    for (int i = AC_SRC; i <= AC_WEIGHTS; i++) {
        if (!is_quantized)
            AC_TRY(ac_expect_same_floats(call, i));
        AC_TRY(ac_expect_rank(call, i, 4));
    }
    const ac_tensor_info *src = &call->inputs[AC_SRC].info,
                         *weights = &call->inputs[AC_WEIGHTS].info;
    ac_nhwc in = ac_nhwc_of(src), kernel = ac_nhwc_of(weights);
    int groups = ac_or_one(params->groups);
    if (kernel.batch != in.channels)
        return AC_INVALID("weights %s have %" PRId64 " input channels, but src %s has %" PRId64,
                          ac_describe_shape(weights).text, kernel.batch,
                          ac_describe_shape(src).text, in.channels);
    if (in.channels % groups != 0 || in.channels == 0)
        return AC_INVALID("%d groups do not divide %" PRId64 " input channels", groups,
                          in.channels);

    ac_nhwc out = {.batch = in.batch};
    AC_TRY(infer_size(call, in.size, out.size));
    out.channels = kernel.channels * groups;
    if (is_quantized)
        AC_TRY(ac_check_quantized_deconvolution(call));
    AC_TRY(ac_infer_weighted_output(call, ac_info_from_nhwc(src, out), out.channels));
    call->operations = 2.0 * (double)in.batch * (double)in.size[0] * (double)in.size[1] *
                       (double)ac_tensor_info_elements(weights);
    return AC_OK;
}

const ac_operator ac_op_deconvolution = {
    .name = "deconvolution",
    .inputs = "src weights bias?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_CHANNEL_SCALES | AC_TRAIT_PRODUCT,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &ac_deconvolution_cells_cpu, &ac_deconvolution_cpu, &ac_quantized_deconvolution_cpu,
        AC_OPENCL(&ac_deconvolution_cl), AC_OPENCL(&ac_quantized_deconvolution_cl)),
};

ac_status ac_deconvolution_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *bias,
                                     ac_tensor *dst, const ac_deconvolution_params *params,
                                     ac_function **function)
{
    return ac_configure(&ac_op_deconvolution, AC_TENSORS(src, weights, bias), AC_TENSORS(dst),
                        params, function);
}
