/* The weights, biases and other constants of integer nodes. Each is a view or a fold of what the
 * graph was given, so that another plan or a clone finds its packed weights again. */
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/reduction.h>

#include "graph/passes/quantized.h"
#include "ops/neural/batch_normalization/batch_normalization.h"

#include <float.h>
#include <math.h>

enum { BIAS, WEIGHTS };

static double scale_of_sum(float src_scale, const ac_tensor_info *weights, int64_t channel)
{
    /* In a transposed convolution, every group has the same scales. */
    int64_t count = ac_max(weights->quantization.scale_count, 1);
    return (double)src_scale * ac_scale_at(weights, channel % count);
}

static ac_status infer_bias(ac_call *call)
{
    const ac_tensor_info *bias = &call->inputs[BIAS].info, *weights = &call->inputs[WEIGHTS].info;
    AC_TRY(ac_expect_type(call, BIAS, AC_TYPES(F32) | AC_TYPES(S32) | AC_TYPES(S64)));
    AC_TRY(ac_expect_type(call, WEIGHTS, AC_QUANTIZED_TYPES));
    if (weights->quantization.scales && !weights->quantization.scale_count)
        return AC_INVALID("the weights have no scale");
    call->outputs[0].info =
        ac_info_retyped(bias, bias->type == AC_TYPE_F32 ? AC_TYPE_S32 : AC_TYPE_F32);
    return ac_expect_rank(call, BIAS, 1);
}

static ac_status scale_bias(const ac_call *call)
{
    const ac_scale_bias_params *params = call->params;
    const ac_operand *bias = &call->inputs[BIAS], *dst = &call->outputs[0];
    for (int64_t i = 0; i < bias->info.shape[0]; i++) {
        double scale = scale_of_sum(params->src_scale, &call->inputs[WEIGHTS].info, i);
        double value = ac_scalar_load(bias->info.type, ac_row(bias, i));
        ac_scalar_store(dst->info.type, ac_row(dst, i),
                        dst->info.type == AC_TYPE_F32 ? value * scale : nearbyint(value / scale));
    }
    return AC_OK;
}

const ac_operator ac_op_scale_bias = {
    .name = "scale_bias",
    .inputs = "bias weights",
    .outputs = "dst",
    .fields = (const ac_field[]){AC_FLOAT_FIELD(ac_scale_bias_params, src_scale), {0}},
    .params_size = sizeof(ac_scale_bias_params),
    .traits = AC_TRAIT_CHANNEL_SCALES | AC_TRAIT_HOST_ONLY,
    .infer = infer_bias,
    .implementations =
        AC_IMPLEMENTATIONS(&(const ac_implementation){.name = "loop",
                                                      .code = AC_SCALAR_CODE,
                                                      .input_strides = AC_STRIDES_ANY,
                                                      .run = scale_bias}),
};

static ac_tensor *quantized_origin(const ac_tensor *tensor)
{
    return tensor->recorder ? ((const ac_value *)tensor->recorder)->quantized : NULL;
}

static ac_status add_permuted(ac_recording *recording, ac_tensor *constant, const int *order,
                              ac_tensor **permuted)
{
    ac_tensor_info info = ac_info_permuted(&constant->info, order);
    return ac_recording_add_view(recording, constant, &info, permuted);
}

ac_status ac_permute_constant(ac_recording *recording, ac_tensor *constant, const int *order,
                              ac_tensor **permuted)
{
    AC_TRY(add_permuted(recording, constant, order, permuted));
    ac_tensor *origin = quantized_origin(constant);
    return origin ? add_permuted(recording, origin, order,
                                 &ac_value_in(recording, *permuted)->quantized)
                  : AC_OK;
}

/* If it is dense, and an axis of the new shape is the one that has the scales. */
static ac_status note_reshaped(ac_recording *recording, ac_tensor *origin, ac_list shape,
                               ac_tensor **reshaped)
{
    const ac_tensor_info *old = &origin->info;
    ac_tensor_info info = ac_info_reshaped(old, shape), dense = ac_info_like(old);
    int axis = old->quantization.axis;
    dense = ac_info_resolved(&dense);
    if (!ac_same_strides(old, &dense) ||
        (old->quantization.scales &&
         (axis >= info.rank || info.shape[axis] != old->shape[axis] ||
          ac_info_extent(&info, 0, axis) != ac_info_extent(old, 0, axis))))
        return AC_OK;
    info = ac_info_resolved(&info);
    return ac_recording_add_view(recording, origin, &info, reshaped);
}

ac_status ac_note_quantized(ac_recording *recording, const ac_request *request,
                            const ac_function *function)
{
    const ac_call *call = &function->call;
    ac_value *value = ac_value_in(recording, request->outputs.items[0]);
    if (!value || !call->input_count || !function->tensors[0])
        return AC_OK;
    ac_tensor *origin = quantized_origin(function->tensors[0]);
    if (request->op == &ac_op_dequantization ||
        (request->op == &ac_op_scale_bias && function->tensors[0]->info.type == AC_TYPE_S32))
        value->quantized = function->tensors[0];
    if (origin && request->op == &ac_op_reshape)
        return note_reshaped(recording, origin, ac_tensor_info_shape(&call->outputs[0].info),
                             &value->quantized);
    if (!origin || (request->op != &ac_op_permute && request->op != &ac_op_transpose))
        return AC_OK;

    int rank = origin->info.rank, order[AC_MAX_RANK];
    ac_list given = request->op == &ac_op_permute ? ((const ac_permute_params *)call->params)->order
                                                  : (ac_list){0};
    if (!given.count && rank != 2)
        return AC_OK;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = given.count ? (int)(given.values[axis] + rank) % rank : !axis;
    return add_permuted(recording, origin, order, &value->quantized);
}

/* The caller deletes the values, even after a failure. */
static ac_status read_floats(ac_tensor *tensor, float **values)
{
    size_t bytes = ac_tensor_info_dense_size(&tensor->info);
    *values = ac_context_new(tensor->context, ac_size_add(bytes, 1));
    return *values ? ac_tensor_read(tensor, *values, bytes) : AC_ERROR_OUT_OF_MEMORY;
}

/* F32 drops the low bits of a large bias, so the model's own integers serve if they still give
 * these values. Otherwise it leaves `result` NULL. */
static ac_status find_given_bias(ac_tensor *bias, const float *values, float src_scale,
                                 const ac_tensor *weights, ac_tensor **result)
{
    ac_tensor *origin = quantized_origin(bias);
    if (!origin || origin->info.type != AC_TYPE_S32)
        return AC_OK;
    size_t bytes = ac_tensor_info_dense_size(&origin->info);
    int32_t *sums = ac_context_new(bias->context, ac_size_add(bytes, 1));
    ac_status status = sums ? ac_tensor_read(origin, sums, bytes) : AC_ERROR_OUT_OF_MEMORY;
    bool is_same = status == AC_OK;
    for (int64_t i = 0; is_same && i < ac_tensor_info_elements(&origin->info); i++)
        is_same = values[i] == (float)(sums[i] * scale_of_sum(src_scale, &weights->info, i));
    ac_context_delete(bias->context, sums);
    *result = is_same ? origin : NULL;
    return status;
}

ac_status ac_quantize_bias(ac_recording *recording, ac_tensor *bias, const ac_tensor *src,
                           ac_tensor *weights, ac_tensor **result)
{
    if (!bias->storage->constant || !weights->storage->constant ||
        !ac_quantization_params_of(src).type || !ac_tensor_is_quantized(weights) ||
        !ac_tensor_info_elements(&weights->info))
        return AC_OK;
    ac_scale_bias_params params = {src->info.quantization.scale};
    float *values;
    ac_status status = read_floats(bias, &values);
    if (status == AC_OK)
        status = find_given_bias(bias, values, params.src_scale, weights, result);
    bool fits = status == AC_OK && !*result;
    for (int64_t i = 0; fits && i < ac_tensor_info_elements(&bias->info); i++)
        fits = fabsf(values[i]) <= 0x1.0001p31 * scale_of_sum(params.src_scale, &weights->info, i);
    ac_context_delete(bias->context, values);
    return fits ? ac_fold(recording, &ac_op_scale_bias, AC_TENSORS(bias, weights), &params, result)
                : status;
}

/* The least and the greatest for each index of an axis, or of all the values if that is -1. */
static ac_status find_extremes(ac_recording *recording, ac_tensor *constant, int axis, float *low,
                               float *high)
{
    ac_reduction_operation_params params = {0};
    for (int other = 0; axis >= 0 && other < constant->info.rank; other++)
        if (other != axis)
            params.axes.values[params.axes.count++] = other;
    for (int is_high = 0; is_high < 2; is_high++) {
        ac_tensor *found;
        params.kind = is_high ? AC_REDUCTION_MAX : AC_REDUCTION_MIN;
        AC_TRY(
            ac_fold(recording, &ac_op_reduction_operation, AC_TENSORS(constant), &params, &found));
        AC_TRY(
            ac_tensor_read(found, is_high ? high : low, ac_tensor_info_dense_size(&found->info)));
    }
    return AC_OK;
}

/* `scales` has room for twice the channels. */
static ac_status quantize_channels(ac_recording *recording, const ac_node *layer, float src_scale,
                                   int axis, float *scales, ac_tensor **result)
{
    ac_tensor *weights = layer->inputs[AC_WEIGHTS], *bias = layer->inputs[AC_BIAS];
    int count = (int)weights->info.shape[axis];
    float low = 0, high = 0;
    if (bias && bias->storage->constant)
        AC_TRY(find_extremes(recording, bias, -1, &low, &high));
    AC_TRY(find_extremes(recording, weights, axis, scales, scales + count));

    /* Where a channel's weights are next to nothing, its bias must still fit in S32. */
    float least = fmaxf(fmaxf(-low, high) * 0x1p-30f / src_scale, FLT_MIN);
    for (int i = 0; i < count; i++) {
        if (!isfinite(scales[i]) || !isfinite(scales[count + i]) || !isfinite(least))
            return AC_OK;
        scales[i] = fmaxf(fmaxf(-scales[i], scales[count + i]) / INT8_MAX, least);
    }
    ac_tensor_info info = ac_info_retyped(&weights->info, AC_TYPE_QSYMM8_PER_CHANNEL);
    info.quantization = (ac_quantization){.scales = scales, .scale_count = count, .axis = axis};
    ac_function *none;
    AC_TRY(ac_recording_add_value(recording, layer->name, &info, result));
    return ac_quantization_configure(weights, *result, NULL, &none);
}

ac_status ac_quantize_weights(ac_recording *recording, const ac_node *layer, const ac_tensor *src,
                              ac_tensor **result)
{
    const ac_tensor_info *info = &layer->inputs[AC_WEIGHTS]->info;
    int axis = layer->op->traits & AC_TRAIT_WEIGHTED ? 0 : ac_batch_normalization_axis(info);
    if (!ac_quantization_params_of(src).type || !ac_tensor_info_elements(info) ||
        info->shape[axis] > INT32_MAX)
        return AC_OK;
    float *scales =
        ac_context_new(recording->context, ac_size_multiply(info->shape[axis], 2 * sizeof(float)));
    if (!scales)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status =
        quantize_channels(recording, layer, src->info.quantization.scale, axis, scales, result);
    ac_context_delete(recording->context, scales);
    return status;
}

ac_status ac_quantize_constant(ac_recording *recording, ac_tensor *constant, ac_data_type type,
                               ac_tensor **result)
{
    float low, high;
    if (!ac_tensor_info_elements(&constant->info) || constant->info.channels != 1)
        return AC_OK;
    AC_TRY(find_extremes(recording, constant, -1, &low, &high));
    ac_quantization_params quantization = ac_quantization_between(type, low, high);
    if (!quantization.type)
        return AC_OK;
    AC_TRY(ac_fold(recording, &ac_op_quantization, AC_TENSORS(constant), &quantization, result));
    (*result)->info.layout = constant->info.layout;
    return AC_OK;
}
