#include "ops/neural/hybrid/hybrid_convolution.h"

#include "core/activation.h"
#include "ops/neural/gemm/quantized_product.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_hybrid_convolution_params, stride),
    AC_SIZE_FIELD(ac_hybrid_convolution_params, dilation),
    AC_PADDING_FIELD(ac_hybrid_convolution_params, padding),
    AC_SIZE_FIELD(ac_hybrid_convolution_params, groups),
    AC_INT_FIELD(ac_hybrid_convolution_params, weight_zero_point, INT8_MIN, UINT8_MAX),
    AC_ACTIVATION_FIELDS(ac_hybrid_convolution_params),
    {0},
};

static ac_convolution_params window_of(const ac_hybrid_convolution_params *params)
{
    return (ac_convolution_params){
        .stride = {params->stride[0], params->stride[1]},
        .dilation = {params->dilation[0], params->dilation[1]},
        .padding = params->padding,
        .groups = params->groups,
    };
}

static ac_operand as_quantized(ac_operand bytes, int32_t zero_point)
{
    bytes.info.type = bytes.info.type == AC_TYPE_U8 ? AC_TYPE_QASYMM8 : AC_TYPE_QASYMM8_SIGNED;
    bytes.info.format = AC_FORMAT_UNKNOWN;
    bytes.info.quantization = (ac_quantization){.scale = 1, .zero_point = zero_point};
    return bytes;
}

static ac_call request_of(const ac_call *call, const ac_convolution_params *window,
                          ac_hybrid_operands *operands)
{
    const ac_hybrid_convolution_params *params = call->params;
    *operands = (ac_hybrid_operands){
        .inputs = {as_quantized(call->inputs[AC_SRC], 0),
                   as_quantized(call->inputs[AC_WEIGHTS], params->weight_zero_point)},
        .sums = call->outputs[0],
    };
    return (ac_call){.op = &ac_op_convolution_sums,
                     .params = window,
                     .inputs = operands->inputs,
                     .outputs = &operands->sums,
                     .input_count = AC_COUNT(operands->inputs),
                     .output_count = 1};
}

static ac_status expect_one_value(const ac_call *call, int index, ac_data_type type)
{
    const ac_operand *operand = &call->inputs[index];
    if (operand->present && ac_tensor_info_elements(&operand->info) != 1)
        return AC_INVALID("%s is %s, not one value",
                          ac_operand_name_at(call->op->inputs, index).text,
                          ac_describe(&operand->info).text);
    return ac_expect_type(call, index, 1u << type);
}

static ac_status check_zero_points(const ac_call *call, int64_t channels)
{
    const ac_hybrid_convolution_params *params = call->params;
    const ac_operand *zero_points = &call->inputs[AC_HYBRID_ZERO_POINTS];
    ac_data_type type = call->inputs[AC_WEIGHTS].info.type;
    AC_TRY(expect_one_value(call, AC_HYBRID_SRC_ZERO_POINT, call->inputs[AC_SRC].info.type));
    if (zero_points->present && params->weight_zero_point)
        return AC_INVALID("there are both zero_points and a weight_zero_point");
    if (ac_tensor_info_elements(&zero_points->info) == 1)
        return ac_expect_type(call, AC_HYBRID_ZERO_POINTS, 1u << type);
    return ac_expect_vector(call, AC_HYBRID_ZERO_POINTS, type, channels);
}

static ac_status infer_floats(ac_call *call, int64_t channels)
{
    ac_tensor_info *dst = &call->outputs[0].info;
    *dst = ac_info_retyped(dst, AC_TYPE_F32);
    AC_TRY(ac_expect_vector(call, AC_HYBRID_SCALES, AC_TYPE_F32, channels));
    AC_TRY(ac_expect_vector(call, AC_HYBRID_BIAS, AC_TYPE_F32, channels));
    AC_TRY(expect_one_value(call, AC_HYBRID_SRC_SCALE, AC_TYPE_F32));
    ac_tensor_info residual = *dst;
    residual.layout = call->inputs[AC_HYBRID_RESIDUAL].info.layout;
    residual = ac_info_from_nhwc(&residual, ac_nhwc_of(dst));
    return ac_expect_like(call, AC_HYBRID_RESIDUAL, &residual);
}

static ac_status infer(ac_call *call)
{
    const ac_hybrid_convolution_params *params = call->params;
    const ac_operand *inputs = call->inputs;
    for (int i = AC_SRC; i <= AC_WEIGHTS; i++)
        AC_TRY(ac_expect_type(call, i, AC_TYPES(U8) | AC_TYPES(S8)));
    ac_convolution_params window = window_of(params);
    ac_hybrid_operands operands;
    ac_call sums = request_of(call, &window, &operands);
    AC_TRY(ac_op_convolution_sums.infer(&sums));
    call->outputs[0].info = operands.sums.info;
    call->operations = sums.operations;

    int64_t channels = inputs[AC_WEIGHTS].info.shape[0];
    AC_TRY(check_zero_points(call, channels));
    AC_TRY(ac_expect_vector(call, AC_HYBRID_OFFSETS, AC_TYPE_S32, channels));
    if (inputs[AC_HYBRID_SCALES].present)
        return infer_floats(call, channels);
    if (inputs[AC_HYBRID_SRC_SCALE].present || inputs[AC_HYBRID_BIAS].present ||
        inputs[AC_HYBRID_RESIDUAL].present || params->activation.kind != AC_ACTIVATION_NONE)
        return AC_INVALID("src_scale, bias, residual and activation need scales");
    return AC_OK;
}

static ac_tensor_info windows_info(const ac_call *call)
{
    const ac_hybrid_convolution_params *params = call->params;
    const int64_t *out = call->outputs[0].info.shape;
    return ac_array_info(AC_TYPE_S32, AC_LIST(out[0], out[1], out[2], ac_or_one(params->groups)));
}

ac_call ac_hybrid_request(const ac_call *call, ac_hybrid_part part, ac_hybrid_operands *operands)
{
    static uint8_t one = 1;
    const ac_hybrid_convolution *self = call->state;
    ac_call request = request_of(call, &self->params, operands);
    operands->sums.info.type = AC_TYPE_S32;
    if (self->padded.type)
        operands->inputs[AC_SRC] =
            as_quantized(ac_operand_at(self->padded, call->scratch, self->padded_offset), 0);
    if (part == AC_WINDOW_SUMS) {
        ac_operand *ones = &operands->inputs[AC_WEIGHTS];
        operands->sums = ac_operand_at(windows_info(call), call->scratch, self->windows_offset);
        ones->at = (ac_address){.data = &one};
        ones->info.type = AC_TYPE_QASYMM8_SIGNED;
        ones->info.shape[0] = operands->sums.info.shape[3];
        for (int axis = 0; axis < 4; axis++)
            ones->info.strides[axis] = 0;
    }
    return request;
}

static int part_count(const ac_call *call)
{
    return call->inputs[AC_HYBRID_ZERO_POINTS].present ? AC_HYBRID_PARTS : 1;
}

static const char *plan_padded_copy(ac_call *call)
{
    ac_hybrid_convolution *self = call->state;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    ac_padding sides = self->params.padding;
    if (!(sides.top | sides.left | sides.bottom | sides.right))
        return NULL;
    self->padded =
        ac_array_info(src->type, AC_LIST(src->shape[0], src->shape[1] + sides.top + sides.bottom,
                                         src->shape[2] + sides.left + sides.right, src->shape[3]));
    if (ac_tensor_info_validate(&self->padded) != AC_OK)
        return "its padding is too large";
    self->padded_offset =
        ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(&self->padded));
    self->params.padding = (ac_padding){0};
    return NULL;
}

const char *ac_hybrid_convolution_plan(ac_call *call, bool pads_a_copy)
{
    ac_hybrid_convolution *self = call->state;
    self->params = window_of(call->params);
    call->packed_bytes = ac_size_multiply(call->outputs[0].info.shape[3], 2 * sizeof(int32_t));
    ac_tensor_info windows = windows_info(call);
    if (call->inputs[AC_HYBRID_ZERO_POINTS].present)
        self->windows_offset =
            ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(&windows));
    const char *reason = pads_a_copy ? plan_padded_copy(call) : NULL;
    for (int part = 0; !reason && part < part_count(call); part++) {
        ac_hybrid_operands operands;
        reason = ac_inner_plan(call, &self->parts[part], ac_hybrid_request(call, part, &operands),
                               false);
    }
    return reason;
}

/* Of a filter's bytes, made unsigned. Those of a model lie together, in whichever order. */
static uint32_t sum_of_filter(const ac_call *call, int64_t channel, uint8_t flip)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    ac_tensor_info filter = weights->info;
    filter.shape[0] = 1;
    int64_t count = ac_tensor_info_elements(&filter);
    if (!count)
        return 0;
    ac_loop loop = ac_loop_over(1, (const ac_tensor_info *[]){&filter});
    ptrdiff_t step = loop.strides[0][loop.rank - 1];
    int64_t width = loop.shape[loop.rank - 1], run = step == 1 ? width : 1;
    ac_cursor cursor = ac_cursor_at(&loop, 0);
    uint32_t sum = 0;
    for (int64_t row = 0; row < count / width; row++, ac_cursor_advance(&cursor, &loop))
        for (int64_t x = 0; x < width; x += run)
            sum +=
                AC_KERNEL(call, ac_hybrid_convolvers)
                    ->sum_bytes(ac_advance(ac_row(weights, channel), cursor.offsets[0] + x * step),
                                (size_t)run, flip);
    return sum;
}

static void sum_filters(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_hybrid_convolution_params *params = call->params;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    const ac_operand *given = &call->inputs[AC_HYBRID_ZERO_POINTS];
    int32_t *sums = call->packed.data, *zero_points = sums + weights->shape[0];
    uint8_t flip = weights->type == AC_TYPE_S8 ? 128 : 0;
    bool is_common = ac_tensor_info_elements(&given->info) == 1;
    for (int64_t c = begin; c < end; c++) {
        zero_points[c] = given->present ? (int32_t)ac_scalar_load(weights->type,
                                                                  ac_row(given, is_common ? 0 : c))
                                        : 0;
        int64_t centre = zero_points[c] + params->weight_zero_point + flip;
        sums[c] = (int32_t)(sum_of_filter(call, c, flip) - centre * ac_info_extent(weights, 1, 4));
    }
}

void ac_hybrid_convolution_pack(const ac_call *call)
{
    const ac_hybrid_convolution *self = call->state;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    ac_parallel_for(call, weights->shape[0], ac_info_extent(weights, 1, 4), sum_filters, call);
    for (int part = 0; part < part_count(call); part++) {
        ac_hybrid_operands operands;
        ac_inner_pack(call, &self->parts[part], ac_hybrid_request(call, part, &operands));
    }
}

const ac_operator ac_op_hybrid_convolution = {
    .name = "hybrid_convolution",
    .inputs =
        "src weights scales? zero_points? bias? residual? src_scale? src_zero_point? offsets?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_WEIGHTED,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_hybrid_depthwise_cpu, &ac_hybrid_convolution_cpu,
                                          AC_OPENCL(&ac_hybrid_convolution_cl)),
};

ac_status ac_hybrid_convolution_configure(
    ac_tensor *src, ac_tensor *weights, ac_tensor *scales, ac_tensor *zero_points, ac_tensor *bias,
    ac_tensor *residual, ac_tensor *src_scale, ac_tensor *src_zero_point, ac_tensor *offsets,
    ac_tensor *dst, const ac_hybrid_convolution_params *params, ac_function **function)
{
    return ac_configure(&ac_op_hybrid_convolution,
                        AC_TENSORS(src, weights, scales, zero_points, bias, residual, src_scale,
                                   src_zero_point, offsets),
                        AC_TENSORS(dst), params, function);
}
