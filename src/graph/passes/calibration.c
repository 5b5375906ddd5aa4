/* The ranges of a graph's F32 values, as runs on sample inputs have seen them. */
#include "graph/passes/quantized.h"

#include <float.h>
#include <math.h>

typedef struct range {
    uint64_t identity; /* of the value */
    float low, high;   /* `low` is NaN once any value was */
} range;

static uint64_t identity_of(const ac_value *value)
{
    return value->is_input ? (uint64_t)value->index + 1 : value->identity;
}

static range *find_range(const ac_pass_options *options, uint64_t identity)
{
    for (int i = 0; i < options->ranges.count; i++)
        if (((range *)ac_pointer_at(&options->ranges, i))->identity == identity)
            return ac_pointer_at(&options->ranges, i);
    return NULL;
}

static ac_status add_range(ac_context *context, ac_pass_options *options, range first)
{
    range *added = ac_push_new(context, &options->ranges, sizeof *added);
    if (!added)
        return AC_ERROR_OUT_OF_MEMORY;
    *added = first;
    return AC_OK;
}

ac_status ac_copy_pass_options(ac_context *context, ac_pass_options *copy,
                               const ac_pass_options *options)
{
    *copy = *options;
    copy->ranges = (ac_vector){0};
    for (int i = 0; i < options->ranges.count; i++)
        AC_TRY(add_range(context, copy, *(const range *)ac_pointer_at(&options->ranges, i)));
    return AC_OK;
}

ac_quantization_params ac_quantization_between(ac_data_type type, float low, float high)
{
    double least = fminf(low, 0), span = fmaxf(high, 0) - least;
    if (!(low <= high) || span > FLT_MAX)
        return (ac_quantization_params){0};
    float scale = span > 0 ? fmaxf((float)(span / UINT8_MAX), FLT_MIN) : 1.0f / UINT8_MAX;
    int lowest = type == AC_TYPE_QASYMM8 ? 0 : INT8_MIN;
    return (ac_quantization_params){type, scale, lowest + (int)nearbyint(-least / scale)};
}

ac_quantization_params ac_calibrated_quantization(const ac_pass_options *options,
                                                  const ac_tensor *tensor)
{
    const ac_value *value = ac_value_of(tensor);
    const range *seen =
        ac_quantizes(options) && value ? find_range(options, identity_of(value)) : NULL;
    return seen ? ac_quantization_between(options->precision, seen->low, seen->high)
                : (ac_quantization_params){0};
}

static ac_status infer(ac_call *call)
{
    call->outputs[0].info = ac_array_info(AC_TYPE_F32, (ac_list){0});
    return AC_OK;
}

static ac_status widen(const ac_call *call)
{
    range *seen = *(range *const *)call->params;
    const float *values = call->inputs[0].at.data;
    size_t count = ac_tensor_info_dense_size(&call->inputs[0].info) / sizeof(float);
    float low = seen->low, high = seen->high;
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low || isnan(values[i]) ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    *seen = (range){seen->identity, low, high};
    return AC_OK;
}

/* Its parameter is the address of a range, and its output only keeps the node alive. */
static const ac_operator observe = {
    .name = "observe",
    .inputs = "src",
    .outputs = "dst",
    .fields = (const ac_field[]){{.struct_size = sizeof(range *)}},
    .traits = AC_TRAIT_HOST_ONLY,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &(const ac_implementation){.name = "loop", .code = AC_SCALAR_CODE, .run = widen}),
};

static ac_status observe_tensor(ac_recording *recording, ac_pass_options *options,
                                ac_tensor *tensor)
{
    const ac_value *value = ac_value_of(tensor);
    if (!value || !identity_of(value) || !ac_is_f32(tensor) || tensor->storage->constant)
        return AC_OK;
    if (!find_range(options, identity_of(value)))
        AC_TRY(add_range(recording->context, options,
                         (range){identity_of(value), INFINITY, -INFINITY}));
    range *seen = find_range(options, identity_of(value));
    ac_tensor *output;
    AC_TRY(ac_recording_add_value(recording, value->name, NULL, &output));
    ac_value_of(output)->is_kept = true;
    return ac_record(recording, &observe, AC_TENSORS(tensor), AC_TENSORS(output),
                     (const void *)&seen);
}

ac_status ac_observe_values(ac_recording *recording, ac_pass_options *options,
                            const ac_recording *source)
{
    AC_FOR_EACH_NODE (node, recording) {
        AC_TRY(ac_move_to_end(recording, node));
        for (int i = 0; i < node->output_count; i++)
            AC_TRY(observe_tensor(recording, options, node->outputs[i]));
    }
    for (int i = 0; source && i < source->values.count; i++)
        if (ac_value_at(source, i)->is_input)
            AC_TRY(observe_tensor(recording, options, ac_value_at(source, i)->tensor));
    ac_remove_dead_nodes(recording);
    return AC_OK;
}
