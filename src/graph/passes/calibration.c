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

static range *find_range(const ac_graph *graph, uint64_t identity)
{
    for (int i = 0; i < graph->ranges.count; i++)
        if (((range *)ac_pointer_at(&graph->ranges, i))->identity == identity)
            return ac_pointer_at(&graph->ranges, i);
    return NULL;
}

static ac_status add_range(ac_graph *graph, range first)
{
    ac_context *context = graph->source.context;
    range *added = ac_context_new(context, sizeof *added);
    if (!added || ac_context_push(context, &graph->ranges, added) != AC_OK) {
        ac_context_delete(context, added);
        return AC_ERROR_OUT_OF_MEMORY;
    }
    *added = first;
    return AC_OK;
}

ac_status ac_graph_copy_ranges(ac_graph *clone, const ac_graph *graph)
{
    clone->is_calibrated = graph->is_calibrated;
    for (int i = 0; i < graph->ranges.count; i++)
        AC_TRY(add_range(clone, *(const range *)ac_pointer_at(&graph->ranges, i)));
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

ac_quantization_params ac_calibrated_quantization(const ac_graph *graph, const ac_tensor *tensor)
{
    const range *seen = ac_graph_is_quantized(graph) && tensor->recorder
                            ? find_range(graph, identity_of((const ac_value *)tensor->recorder))
                            : NULL;
    return seen ? ac_quantization_between(graph->precision, seen->low, seen->high)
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
    .params_size = sizeof(range *),
    .traits = AC_TRAIT_HOST_ONLY,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &(const ac_implementation){.name = "loop", .code = AC_SCALAR_CODE, .run = widen}),
};

static ac_status observe_tensor(ac_stage *stage, ac_tensor *tensor)
{
    const ac_value *value = tensor ? (const ac_value *)tensor->recorder : NULL;
    if (!value || !identity_of(value) || tensor->info.type != AC_TYPE_F32 ||
        tensor->storage->constant)
        return AC_OK;
    if (!find_range(stage->graph, identity_of(value)))
        AC_TRY(add_range(stage->graph, (range){identity_of(value), INFINITY, -INFINITY}));
    range *seen = find_range(stage->graph, identity_of(value));
    ac_tensor *output;
    AC_TRY(ac_recording_add_value(&stage->recording, value->name, NULL, &output));
    ac_value_in(&stage->recording, output)->is_kept = true;
    return ac_configure(&observe, AC_TENSORS(tensor), AC_TENSORS(output), (const void *)&seen,
                        ac_graph_node(stage->graph));
}

ac_status ac_observe_values(ac_stage *stage)
{
    ac_recording *recording = &stage->recording;
    int count = recording->nodes.count;
    for (int i = 0; stage->first_node == 0 && i < stage->graph->inputs.count; i++)
        AC_TRY(observe_tensor(stage, ac_graph_input(stage->graph, i)));
    for (int place = 0; place < count; place++) {
        ac_node *node = ac_node_at(recording, place);
        if (node)
            AC_TRY(ac_move_to_end(recording, node));
        for (int i = 0; node && i < node->output_count; i++)
            AC_TRY(observe_tensor(stage, node->outputs[i]));
    }
    ac_remove_dead_nodes(recording);
    return AC_OK;
}

ac_status ac_graph_calibrate(ac_graph *graph)
{
    AC_REQUIRE(graph);
    ac_data_type precision = graph->precision;
    ac_graph_drop_stages(graph, 0);
    graph->precision = AC_TYPE_F32;
    graph->is_calibrating = true;
    ac_status status = ac_graph_run(graph);
    if (status == AC_OK)
        status = ac_context_wait(graph->source.context);
    graph->is_calibrated |= status == AC_OK;
    graph->is_calibrating = false;
    graph->precision = precision;
    ac_graph_drop_stages(graph, 0);
    return status;
}
