#include "ops/neural/gemm/quantized_product.h"

#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/gemm.h>

#include <string.h>

static int channel_axis(const ac_call *call)
{
    return call->op->variant == AC_LOW_PRECISION_GEMM;
}

/* What fully connected and convolution have alike among their parameters. */
typedef struct ending {
    ac_activation activation;
    ac_quantization sum;
} ending;

static ending ending_of(const ac_call *call)
{
    const ac_convolution_params *window = call->params;
    const ac_fully_connected_params *matrix = call->params;
    if (call->op->traits & AC_TRAIT_CHANNELS_LAST)
        return (ending){window->activation,
                        {.scale = window->sum_scale, .zero_point = window->sum_zero_point}};
    return (ending){matrix->activation,
                    {.scale = matrix->sum_scale, .zero_point = matrix->sum_zero_point}};
}

static bool has_residual(const ac_call *call)
{
    return call->input_count > AC_RESIDUAL && call->inputs[AC_RESIDUAL].present;
}

/* What the output is before its residual is added. */
static ac_tensor_info sum_info(const ac_call *call)
{
    ac_tensor_info info = call->outputs[0].info;
    info.quantization = ending_of(call).sum;
    return info;
}

static ac_status expect_factors(const ac_call *call)
{
    AC_TRY(ac_expect_quantized(call, AC_SRC, AC_ASYMMETRIC8_TYPES, AC_NO_AXIS));
    AC_TRY(ac_expect_quantized(call, AC_WEIGHTS, AC_QUANTIZED8_TYPES, channel_axis(call)));
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    int64_t depth =
        channel_axis(call) ? weights->shape[0] : ac_info_extent(weights, 1, weights->rank);
    if (depth > AC_MAX_PRODUCT_DEPTH)
        return AC_UNSUPPORTED("a sum of %" PRId64 " products may overflow S32; the limit is %d",
                              depth, AC_MAX_PRODUCT_DEPTH);
    return AC_OK;
}

static bool is_quantized(const ac_call *call)
{
    return ac_type_in(call->inputs[AC_SRC].info.type, AC_QUANTIZED_TYPES);
}

ac_status ac_expect_weighted_types(const ac_call *call, ac_activation activation)
{
    if (!is_quantized(call)) {
        AC_TRY(ac_expect_type(call, AC_SRC, AC_FLOAT_TYPES));
        return ac_expect_same_floats(call, AC_WEIGHTS);
    }
    AC_TRY(expect_factors(call));
    AC_TRY(ac_expect_requantized(&call->outputs[0].info, AC_ASYMMETRIC8_TYPES, activation));
    if (!has_residual(call))
        return AC_OK;
    AC_TRY(ac_expect_quantized(call, AC_RESIDUAL, 1u << call->outputs[0].info.type, AC_NO_AXIS));
    ac_tensor_info sum = sum_info(call);
    if (sum.quantization.scale == 0)
        return AC_INVALID("a quantised residual needs sum_scale, the scale of what it is added to");
    return ac_blame("sum_scale", ac_quantization_check(&sum));
}

ac_status ac_infer_weighted_output(ac_call *call, ac_tensor_info dst, int64_t channels)
{
    if (is_quantized(call)) {
        dst = ac_info_retyped(&dst, call->outputs[0].info.type);
        dst.quantization = call->outputs[0].info.quantization;
    }
    call->outputs[0].info = dst;
    return ac_expect_vector(call, AC_BIAS, is_quantized(call) ? AC_TYPE_S32 : dst.type, channels);
}

ac_requantizer ac_requantizer_of(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    if (!ac_type_in(dst->type, AC_ASYMMETRIC8_TYPES))
        return (ac_requantizer){0};
    ac_activation activation = ending_of(call).activation;
    if (!has_residual(call))
        return (ac_requantizer){dst->quantization.scale,
                                .range = ac_output_range_of(dst, activation)};
    ac_operand sum = {.info = sum_info(call)};
    ac_arithmetic_task addition = {AC_ADD, &sum, &call->inputs[AC_RESIDUAL],
                                   .activation = activation};
    return (ac_requantizer){
        .scale = sum.info.quantization.scale,
        .range = ac_output_range_of(&sum.info, (ac_activation){0}),
        .adds = true,
        .addition = ac_quantized_arithmetic_of(&addition, dst),
    };
}

ac_byte_adder ac_residual_adder(const ac_call *call, const ac_requantizer *requantizer)
{
    const ac_quantized_arithmetic *addition = &requantizer->addition;
    return (ac_byte_adder){
        requantizer->adds ? AC_KERNEL(call, ac_combinations)->bytes[addition->combination] : NULL,
        addition};
}

void ac_complete_weights(const ac_call *call, const ac_requantizer *requantizer,
                         ac_product_weights *b)
{
    b->bias = &call->inputs[AC_BIAS];
    b->info = &call->inputs[AC_WEIGHTS].info;
    b->a_scale = call->inputs[AC_SRC].info.quantization.scale;
    b->dst_scale = requantizer->scale;
}

ac_product_job ac_layer_job(const ac_call *call, const ac_requantizer *requantizer)
{
    return (ac_product_job){
        .addend = has_residual(call) ? ac_matrix_of(&call->inputs[AC_RESIDUAL]) : (ac_matrix){0},
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = is_quantized(call) ? (ac_activation){0} : ending_of(call).activation,
        .range = requantizer->scale != 0 ? &requantizer->range : NULL,
        .adder = ac_residual_adder(call, requantizer),
    };
}

/* Under AC_STRIDES_MATRIX. */
static size_t row_stride(const ac_tensor_info *info)
{
    size_t stride = 0;
    ac_info_merge_axes(info, 0, info->rank - 1, &stride);
    return stride;
}

static void describe_convolution(const ac_call *call, ac_quantized_product *product)
{
    const ac_convolution_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    const int64_t *in = src->shape, *out = call->outputs[0].info.shape;
    product->in = (ac_nhwc){in[0], {in[1], in[2]}, in[3]};
    product->out = (ac_nhwc){out[0], {out[1], out[2]}, out[3]};
    memcpy(product->src_strides, src->strides, sizeof product->src_strides);
    product->window = ac_window_of(call->inputs[AC_WEIGHTS].info.shape + 1, params->stride,
                                   params->dilation, params->padding);
    product->groups = ac_or_one(params->groups);
}

/* Where fully connected flattens its input, a row has several of the input's. */
static void describe_matrices(const ac_call *call, ac_quantized_product *product)
{
    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    int64_t rows = ac_info_extent(dst, 0, dst->rank - 1), length = src->shape[src->rank - 1];
    int64_t parts = dst->rank < src->rank ? ac_info_extent(src, 1, src->rank - 1) : 1;
    product->in = (ac_nhwc){rows, {1, parts}, length};
    product->out = (ac_nhwc){rows, {1, 1}, dst->shape[dst->rank - 1]};
    product->window = (ac_window){.size = {1, parts}, .stride = {1, 1}, .dilation = {1, 1}};
    product->groups = 1;
}

ac_quantized_product ac_quantized_product_of(const ac_call *call)
{
    ac_quantized_product product = {
        .dst_stride = row_stride(&call->outputs[0].info),
        .output = ac_requantizer_of(call),
    };
    if (call->inputs[AC_WEIGHTS].info.rank == 4)
        describe_convolution(call, &product);
    else
        describe_matrices(call, &product);
    product.channels = product.in.channels / product.groups;
    product.columns = product.out.channels / product.groups;
    product.is_depthwise = product.groups > 1 && product.channels == 1 && product.columns == 1;
    return product;
}

ac_int8_column ac_quantized_column(const ac_call *call, const ac_requantizer *requantizer,
                                   int64_t column)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    const ac_tensor_info *info = &weights->info;
    ac_int8_column result = {.sizes = {1, 1, 1}, .multiplier = 1};
    if (ac_tensor_info_elements(info))
        result.data = ac_advance(weights->at.data, column * info->strides[channel_axis(call)]);
    else
        result.sizes[0] = 0;
    for (int axis = 0, place = 4 - info->rank; result.data && axis < info->rank; axis++) {
        if (axis == channel_axis(call))
            continue;
        result.sizes[place] = info->shape[axis];
        result.strides[place++] = info->strides[axis];
    }
    if (bias->present)
        result.bias = *(const int32_t *)ac_row(bias, column);
    if (requantizer->scale != 0)
        result.multiplier = ac_requantization_multiplier(
            (double)call->inputs[AC_SRC].info.quantization.scale * ac_scale_at(info, column),
            requantizer->scale);
    return result;
}

static ac_status infer_gemm(ac_call *call)
{
    AC_TRY(ac_expect_rank(call, AC_WEIGHTS, 2));
    AC_TRY(expect_factors(call));
    const ac_tensor_info *a = &call->inputs[AC_SRC].info, *b = &call->inputs[AC_WEIGHTS].info;
    if (a->rank == 0 || a->shape[a->rank - 1] != b->shape[0])
        return AC_INVALID("a %s cannot be multiplied by b %s", ac_describe_shape(a).text,
                          ac_describe_shape(b).text);
    ac_list shape = ac_tensor_info_shape(a);
    shape.values[a->rank - 1] = b->shape[1];
    ac_tensor_info *dst = &call->outputs[0].info;
    *dst = ac_array_info(AC_TYPE_S32, shape);
    if (!b->quantization.scales)
        dst->quantization.scale = a->quantization.scale * b->quantization.scale;
    call->operations = 2.0 * (double)ac_tensor_info_elements(a) * (double)b->shape[1];
    return ac_expect_vector(call, AC_BIAS, AC_TYPE_S32, b->shape[1]);
}

const ac_operator ac_op_gemm_lowp_matrix_multiply_core = {
    .name = "gemm_lowp_matrix_multiply_core",
    .inputs = "a b bias?",
    .outputs = "dst",
    .traits = AC_TRAIT_CHANNEL_SCALES,
    .variant = AC_LOW_PRECISION_GEMM,
    .infer = infer_gemm,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_fully_connected_int8_cpu, AC_OPENCL(&ac_quantized_product_cl)),
};

ac_status ac_gemm_lowp_matrix_multiply_core_configure(ac_tensor *a, ac_tensor *b, ac_tensor *bias,
                                                      ac_tensor *dst, ac_function **function)
{
    return ac_configure(&ac_op_gemm_lowp_matrix_multiply_core, AC_TENSORS(a, b, bias),
                        AC_TENSORS(dst), NULL, function);
}
