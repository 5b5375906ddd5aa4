/* Replays a graph's nodes with the shapes of today's inputs. */
#include "graph/plan/lowering.h"

#include "base/hash.h"
#include "graph/plan/plan.h"

#include <string.h>

struct ac_lowering {
    ac_stage *stage;
    const ac_node *node;
    bool is_running;
    bool waits; /* for values */
};

ac_recording *ac_lowering_recording(const ac_lowering *lowering)
{
    return &lowering->stage->recording;
}

ac_status ac_lowering_tensor(ac_lowering *lowering, const ac_tensor_info *info, ac_tensor **tensor)
{
    return ac_recording_add_value(&lowering->stage->recording, lowering->node->name, info, tensor);
}

ac_status ac_lowering_constant(ac_lowering *lowering, const ac_tensor_info *info,
                               const void *values, ac_tensor **tensor)
{
    AC_TRY(ac_lowering_tensor(lowering, info, tensor));
    return ac_cache_fill(&lowering->stage->plan->cache, *tensor, values);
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

    AC_TRY(ac_tensor_read(tensor, values, bytes));
    size_t guard_bytes = ac_size_add(sizeof(ac_guard), ac_size_multiply(bytes, 2));
    ac_guard *guard = ac_push_new(stage->recording.context, &stage->guards, guard_bytes);
    if (!guard)
        return AC_ERROR_OUT_OF_MEMORY;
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
        const ac_value *value = ac_value_in(lowering->stage->plan->source, node->outputs[i]);
        outputs[i] = node->outputs[i];
        if (!value)
            continue;
        ac_tensor_info info = ac_info_like(&value->tensor->info);
        AC_TRY(ac_recording_add_value(recording, value->name, value->has_given_info ? &info : NULL,
                                      &outputs[i]));
    }
    return ac_record(recording, node->op, inputs, (ac_tensors){node->output_count, outputs},
                     node->params);
}

static ac_status lower_node(ac_lowering *lowering, ac_tensor **tensors)
{
    const ac_node *node = lowering->node;
    const ac_recording *source = lowering->stage->plan->source;
    for (int i = 0; i < node->input_count; i++)
        tensors[i] = ac_stage_lowered(lowering->stage, node->inputs[i]);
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

/* Gives new values an identity that is the same in every plan, from where they come: which of the
 * graph's nodes, which of its values, and which function. */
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
    const ac_recording *source = stage->plan->source;
    size_t budget = stage->plan->folding_limit;
    for (stage->end_node = stage->first_node; stage->end_node < source->nodes.count;
         stage->end_node++) {
        const ac_node *node = ac_node_at(source, stage->end_node);
        size_t count = (size_t)node->input_count + node->output_count;
        ac_tensor **tensors = ac_context_new(source->context, count * sizeof(ac_tensor *));
        if (!tensors)
            return AC_ERROR_OUT_OF_MEMORY;
        ac_lowering lowering = {stage, node, .is_running = is_running};
        stage->recording.folding_budget = node->expand ? &budget : NULL;
        int first_value = stage->recording.values.count;
        ac_status status = lower_node(&lowering, tensors);
        identify_values(&stage->recording, first_value, node);
        stage->recording.folding_budget = NULL;
        ac_context_delete(source->context, tensors);

        /* What a waiting node has recorded so far is dead, and is removed as such. */
        if (lowering.waits && (!is_running || stage->end_node > stage->first_node))
            break;
        AC_TRY(ac_blame(node->name, status));
    }
    return AC_OK;
}
