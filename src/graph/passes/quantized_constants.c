/* The weights, biases and other constants of integer nodes. Each is a view or a fold of what the
 * graph was given, so that another plan or a clone finds its packed weights again. */
#include <arm_compute/functions/reduction.h>

#include "graph/passes/quantized.h"
#include "ops/neural/batch_normalization/batch_normalization.h"
#include "ops/neural/quantization/scale_bias.h"

#include <float.h>
#include <math.h>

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
    ac_tensor *origin = ac_quantized_constant(bias);
    if (!origin || origin->info.type != AC_TYPE_S32)
        return AC_OK;
    size_t bytes = ac_tensor_info_dense_size(&origin->info);
    int32_t *sums = ac_context_new(bias->context, ac_size_add(bytes, 1));
    ac_status status = sums ? ac_tensor_read(origin, sums, bytes) : AC_ERROR_OUT_OF_MEMORY;
    bool is_same = status == AC_OK;
    for (int64_t i = 0; is_same && i < ac_tensor_info_elements(&origin->info); i++)
        is_same = values[i] == (float)(sums[i] * ac_scale_of_sum(src_scale, &weights->info, i));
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
        fits =
            fabsf(values[i]) <= 0x1.0001p31 * ac_scale_of_sum(params.src_scale, &weights->info, i);
    ac_context_delete(bias->context, values);
    return fits ? ac_fold_constants(recording, &ac_op_scale_bias, AC_TENSORS(bias, weights),
                                    &params, result)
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
        AC_TRY(ac_fold_constants(recording, &ac_op_reduction_operation, AC_TENSORS(constant),
                                 &params, &found));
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
    AC_TRY(ac_recording_add_value(recording, layer->name, &info, result));
    return ac_record(recording, &ac_op_quantization, AC_TENSORS(weights), AC_TENSORS(*result),
                     NULL);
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
    AC_TRY(ac_fold_constants(recording, &ac_op_quantization, AC_TENSORS(constant), &quantization,
                             result));
    (*result)->info.layout = constant->info.layout;
    return AC_OK;
}
