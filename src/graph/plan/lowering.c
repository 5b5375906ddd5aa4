/* Replays a graph's nodes with the shapes of today's inputs. */
#include "graph/plan/lowering.h"

#include "base/hash.h"
#include "graph/constants/cache.h"
#include "graph/passes/quantized.h"

#include <string.h>

struct ac_lowering {
    ac_stage *stage;
    const ac_node *node;
    bool is_running;
    bool waits; /* for values */
};

static bool can_fold(const ac_recording *recording, const ac_request *request,
                     const ac_function *function)
{
    for (int i = 0; i < request->outputs.count; i++) {
        const ac_tensor *output = request->outputs.items[i];
        const ac_value *value = ac_value_in(recording, output);
        if (output && (!value || value->is_kept ||
                       function->tensors[function->call.input_count + i]->planes[0]))
            return false;
    }
    return ac_function_reads_only_constants(function);
}

static bool pay_for(const ac_function *function, size_t *budget)
{
    size_t bytes = ac_size_add(function->scratch ? function->scratch->bytes : 0,
                               function->packed ? function->packed->bytes : 0);
    for (int i = function->call.input_count; i < ac_function_tensor_count(function); i++)
        if (function->tensors[i])
            bytes = ac_size_add(bytes, function->tensors[i]->storage->bytes);
    if (bytes > *budget)
        return false;
    *budget -= bytes;
    return true;
}

ac_status ac_stage_record(ac_recorder *recorder, const ac_request *request, ac_function *function)
{
    ac_stage *stage = (ac_stage *)((ac_value *)recorder)->recording;
    if (!can_fold(&stage->recording, request, function) ||
        (stage->folding_budget && !pay_for(function, stage->folding_budget)))
        return ac_recording_add_call(&stage->recording, request, function);
    AC_TRY(ac_memos_fold(stage->graph, function));
    return ac_note_quantized(&stage->recording, request, function);
}

ac_context *ac_lowering_context(const ac_lowering *lowering)
{
    return lowering->stage->recording.context;
}

ac_status ac_lowering_tensor(ac_lowering *lowering, const ac_tensor_info *info, ac_tensor **tensor)
{
    return ac_recording_add_value(&lowering->stage->recording, lowering->node->name, info, tensor);
}

ac_status ac_lowering_constant(ac_lowering *lowering, const ac_tensor_info *info,
                               const void *values, ac_tensor **tensor)
{
    AC_TRY(ac_lowering_tensor(lowering, info, tensor));
    AC_TRY(ac_tensor_write(*tensor, values, ac_tensor_info_dense_size(info)));
    return ac_tensor_mark_constant(*tensor);
}

ac_status ac_lowering_view(ac_lowering *lowering, ac_tensor *constant, const ac_tensor_info *info,
                           ac_tensor **tensor)
{
    ac_tensor_info resolved = ac_info_resolved(info);
    return ac_recording_add_view(&lowering->stage->recording, constant, &resolved, tensor);
}

const ac_node *ac_lowering_producer(const ac_lowering *lowering, const ac_tensor *tensor)
{
    const ac_value *value = ac_value_in(&lowering->stage->recording, tensor);
    return value ? value->producer : NULL;
}

ac_function **ac_lowering_node(ac_lowering *lowering)
{
    return ac_graph_node(lowering->stage->graph);
}

ac_status ac_lowering_read(ac_lowering *lowering, ac_tensor *tensor, void *values, size_t bytes)
{
    ac_stage *stage = lowering->stage;
    if (tensor->storage->constant || bytes == 0) {
        tensor->storage->frozen = tensor->storage->constant; /* the plan depends on its values */
        return ac_tensor_read(tensor, values, bytes);
    }
    if (!lowering->is_running || ac_value_in(&stage->recording, tensor)) {
        lowering->waits = true;
        return AC_UNSUPPORTED("a shape depends on values that the same node computes");
    }

    ac_context *context = stage->recording.context;
    AC_TRY(ac_tensor_read(tensor, values, bytes));
    ac_guard *guard =
        ac_context_new(context, ac_size_add(sizeof *guard, ac_size_multiply(bytes, 2)));
    if (!guard || ac_context_push(context, &stage->guards, guard) != AC_OK) {
        ac_context_delete(context, guard);
        return AC_ERROR_OUT_OF_MEMORY;
    }
    guard->tensor = tensor;
    guard->bytes = bytes;
    memcpy(guard->values, values, bytes);
    return AC_OK;
}

static ac_status replay_function(ac_lowering *lowering, ac_tensors inputs, ac_tensor **outputs)
{
    const ac_node *node = lowering->node;
    ac_recording *recording = &lowering->stage->recording;
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(&lowering->stage->graph->source, node->outputs[i]);
        outputs[i] = node->outputs[i];
        if (!value)
            continue;
        ac_tensor_info info = ac_info_like(&value->tensor->info);
        AC_TRY(ac_recording_add_value(recording, value->name, value->has_given_info ? &info : NULL,
                                      &outputs[i]));
    }
    /* A value of the stage's own, since all the node's tensors may be the graph's or the caller's.
     */
    ac_value through = {.recorder.record = ac_stage_record, .recording = recording};
    ac_request request = {node->op,
                          node->params,
                          inputs,
                          {node->output_count, outputs},
                          .recorder = &through.recorder};
    return ac_configure_request(&request, ac_lowering_node(lowering));
}

static ac_status lower_node(ac_lowering *lowering, ac_tensor **tensors)
{
    const ac_node *node = lowering->node;
    const ac_recording *source = &lowering->stage->graph->source;
    for (int i = 0; i < node->input_count; i++) {
        const ac_value *value = ac_value_in(source, node->inputs[i]);
        tensors[i] = value && !value->is_input ? value->lowered : node->inputs[i];
    }
    ac_tensors inputs = {node->input_count, tensors};
    ac_tensor **outputs = tensors + node->input_count;
    AC_TRY(node->expand ? node->expand(lowering, node->params, inputs, outputs, node->output_count)
                        : replay_function(lowering, inputs, outputs));

    for (int i = 0; i < node->output_count; i++) {
        ac_value *value = ac_value_in(source, node->outputs[i]);
        if (value && !outputs[i])
            return AC_UNSUPPORTED("output %d, '%s', is not implemented", i, value->name);
        if (value)
            value->lowered = outputs[i];
    }
    return AC_OK;
}

/* By where they come from: which of the graph's nodes, which of its values, and which function. */
static void identify_values(const ac_recording *recording, int first, const ac_node *origin)
{
    for (int i = first; i < recording->values.count; i++) {
        ac_value *value = ac_value_at(recording, i);
        uintptr_t parts[] = {origin->place, i - first,
                             value->producer ? (uintptr_t)value->producer->op : 0};
        value->identity = ac_hash(AC_HASH_START, parts, sizeof parts);
    }
}

ac_status ac_stage_lower(ac_stage *stage, bool is_running)
{
    const ac_recording *source = &stage->graph->source;
    size_t budget = stage->graph->folding_limit;
    for (stage->end_node = stage->first_node; stage->end_node < source->nodes.count;
         stage->end_node++) {
        const ac_node *node = ac_node_at(source, stage->end_node);
        size_t count = (size_t)node->input_count + node->output_count;
        ac_tensor **tensors = ac_context_new(source->context, count * sizeof(ac_tensor *));
        if (!tensors)
            return AC_ERROR_OUT_OF_MEMORY;
        ac_lowering lowering = {stage, node, .is_running = is_running};
        stage->folding_budget = node->expand ? &budget : NULL;
        int first_value = stage->recording.values.count;
        ac_status status = lower_node(&lowering, tensors);
        identify_values(&stage->recording, first_value, node);
        stage->folding_budget = NULL;
        ac_context_delete(source->context, tensors);

        /* What a waiting node has recorded so far is dead, and is removed as such. */
        if (lowering.waits && (!is_running || stage->end_node > stage->first_node))
            break;
        AC_TRY(ac_blame(node->name, status));
    }
    return AC_OK;
}
