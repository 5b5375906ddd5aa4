#include "import/quantized.h"

#include <arm_compute/functions/quantization.h>

#include "core/names.h"
#include "graph/recording/trace.h"
#include "ops/tensor/move.h"

#include <float.h>
#include <math.h>
#include <string.h>

ac_data_type ac_import_quantized_type(ac_data_type stored, const ac_quantization *quantization)
{
    bool is_symmetric = quantization->zero_point == 0;
    switch (stored) {
    case AC_TYPE_U8: return AC_TYPE_QASYMM8;
    case AC_TYPE_S8:
        return quantization->scales && is_symmetric ? AC_TYPE_QSYMM8_PER_CHANNEL
                                                    : AC_TYPE_QASYMM8_SIGNED;
    case AC_TYPE_U16: return AC_TYPE_QASYMM16;
    case AC_TYPE_S16: return is_symmetric ? AC_TYPE_QSYMM16 : AC_TYPE_UNKNOWN;
    default: return AC_TYPE_UNKNOWN;
    }
}

ac_status ac_import_check_scale(float *scale)
{
    if (!isfinite(*scale) || *scale <= 0)
        return AC_INVALID("scale %g is not positive and finite", *scale);
    *scale = fmaxf(*scale, FLT_MIN);
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    const ac_quantization_params *params = call->params;
    ac_tensor_info *dst = &call->outputs[0].info;
    *dst = ac_info_retyped(&call->inputs[0].info, params->type);
    dst->quantization = (ac_quantization){.scale = params->scale, .zero_point = params->zero_point};
    return AC_OK;
}

static bool view(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    (void)output;
    const ac_tensor_info *src = &call->inputs[0].info;
    memcpy(strides, src->strides, sizeof src->strides);
    *offset = 0;
    return ac_tensor_info_elements(src) > 0;
}

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_quantization_params, type, ac_data_type_names),
    AC_FLOAT_FIELD(ac_quantization_params, scale),
    AC_INT_FIELD(ac_quantization_params, zero_point, INT16_MIN, UINT16_MAX),
    {0},
};

static const ac_operator reinterpret = {
    .name = "reinterpret",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

static ac_tensor_info requantized(const ac_tensor *tensor, ac_data_type type,
                                  ac_quantization quantization)
{
    ac_tensor_info info = ac_info_retyped(&tensor->info, type);
    info.quantization = quantization;
    return info;
}

ac_tensor *ac_import_reinterpret(ac_import_node *node, ac_tensor *tensor, ac_data_type type,
                                 ac_quantization quantization)
{
    if (!tensor || node->status != AC_OK)
        return NULL;
    ac_recording *recording = ac_lowering_recording(node->lowering);
    const ac_value *value = ac_value_in(recording, tensor);
    const ac_node *earlier = value && value->traced ? value->traced->call : NULL;
    if (earlier && earlier->op == &reinterpret)
        tensor = earlier->inputs[0];
    ac_tensor_info info = requantized(tensor, type, quantization);
    if (type == tensor->info.type && ac_same_quantization(&info, &tensor->info))
        return tensor;
    if (!tensor->storage->constant)
        return ac_import_apply(
            node, &reinterpret, AC_TENSORS(tensor),
            &(ac_quantization_params){type, quantization.scale, quantization.zero_point});

    ac_tensor *result = NULL; /* folding would copy it */
    memcpy(info.strides, tensor->info.strides, sizeof info.strides);
    info = ac_info_resolved(&info);
    ac_import_check(node, ac_recording_add_view(recording, tensor, &info, &result));
    return node->status == AC_OK ? result : NULL;
}

static bool is_quantized(const ac_tensor *tensor)
{
    return tensor && ac_type_in(tensor->info.type, AC_QUANTIZED_TYPES);
}

ac_tensor *ac_import_stored(ac_import_node *node, ac_tensor *tensor)
{
    return is_quantized(tensor)
               ? ac_import_reinterpret(node, tensor, ac_stored_type(tensor->info.type),
                                       (ac_quantization){0})
               : tensor;
}

ac_tensor *ac_import_dequantize(ac_import_node *node, ac_tensor *tensor)
{
    return is_quantized(tensor)
               ? ac_import_apply(node, &ac_op_dequantization, AC_TENSORS(tensor), NULL)
               : tensor;
}

ac_tensor *ac_import_quantize(ac_import_node *node, ac_tensor *tensor, ac_data_type type,
                              ac_quantization quantization)
{
    if (!tensor || node->status != AC_OK)
        return NULL;
    ac_tensor_info info = requantized(tensor, type, quantization);
    ac_tensor *result = NULL;
    if (!quantization.scales)
        return ac_import_apply(
            node, &ac_op_quantization, AC_TENSORS(tensor),
            &(ac_quantization_params){type, quantization.scale, quantization.zero_point});
    AC_IMPORT_FAIL(node, ac_lowering_tensor(node->lowering, &info, &result));
    AC_IMPORT_FAIL(node, ac_record(ac_lowering_recording(node->lowering), &ac_op_quantization,
                                   AC_TENSORS(tensor), AC_TENSORS(result), NULL));
    return node->status == AC_OK ? result : NULL;
}

ac_tensor *ac_import_convert_with(ac_import_node *node, ac_import_converter *convert,
                                  ac_import_input_maker *input_at, int count)
{
    ac_context *context = ac_lowering_recording(node->lowering)->context;
    size_t bytes = ((size_t)count + 1) * sizeof(ac_tensor *);
    ac_tensor **inputs = ac_context_new(context, bytes);
    if (!inputs)
        return ac_import_check(node, AC_ERROR_OUT_OF_MEMORY);
    for (int i = 0; i < count; i++)
        inputs[i] = input_at(node, i);
    ac_tensors own = node->inputs;
    node->inputs = (ac_tensors){count, inputs};
    ac_tensor *result = node->status == AC_OK ? convert(node) : NULL;
    node->inputs = own;
    ac_context_recycle(context, inputs, bytes);
    return result;
}
