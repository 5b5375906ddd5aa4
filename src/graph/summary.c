#include "graph/stage.h"
#include "runtime/memory_group.h"

typedef struct tally {
    ac_context *context;
    ac_vector seen; /* of ac_storage * */
    ac_graph_summary *summary;
} tally;

static ac_status count_once(tally *counts, ac_storage *storage, size_t *total)
{
    for (int i = 0; i < counts->seen.count; i++)
        if (ac_pointer_at(&counts->seen, i) == storage)
            return AC_OK;
    *total += storage->bytes;
    return ac_context_push(counts->context, &counts->seen, storage);
}

static ac_status count_constants(tally *counts, const ac_recording *recording)
{
    for (int place = 0; place < recording->nodes.count; place++) {
        const ac_node *node = ac_node_at(recording, place);
        for (int i = 0; node && i < node->input_count; i++)
            if (node->inputs[i] && node->inputs[i]->storage->constant)
                AC_TRY(
                    count_once(counts, node->inputs[i]->storage, &counts->summary->constant_bytes));
    }
    return AC_OK;
}

static ac_status count_stage(tally *counts, const ac_stage *stage)
{
    ac_graph_summary *summary = counts->summary;
    size_t arena;
    AC_TRY(ac_memory_group_plan(stage->memory, &arena));
    summary->arena_bytes += arena;
    for (int i = 0; i < stage->recording.values.count; i++) {
        const ac_value *value = ac_value_at(&stage->recording, i);
        if (value->is_kept && !value->tensor->storage->constant)
            AC_TRY(count_once(counts, value->tensor->storage, &summary->end_bytes));
    }
    for (int i = 0; i < stage->functions.count; i++) {
        const ac_function *function = ac_pointer_at(&stage->functions, i);
        summary->functions += function->implementation != NULL;
        summary->host_functions += function->call.context != function->context;
        summary->operations += function->call.operations;
        summary->packed_bytes += function->packed ? function->packed->bytes : 0;
    }
    summary->is_complete = stage->end_node == stage->graph->source.nodes.count;
    return count_constants(counts, &stage->recording);
}

static ac_status count_graph(tally *counts, const ac_graph *graph)
{
    AC_TRY(count_constants(counts, &graph->source));
    for (int i = 0; i < graph->inputs.count; i++)
        AC_TRY(count_once(counts, ac_graph_input(graph, i)->storage, &counts->summary->end_bytes));
    for (int i = 0; i < graph->stages.count; i++)
        AC_TRY(count_stage(counts, ac_stage_at(graph, i)));
    return AC_OK;
}

ac_status ac_graph_summarize(ac_graph *graph, ac_graph_summary *summary)
{
    AC_REQUIRE(summary);
    AC_TRY(ac_graph_plan(graph));
    *summary = (ac_graph_summary){0};
    tally counts = {.context = graph->source.context, .summary = summary};
    ac_status status = count_graph(&counts, graph);
    ac_context_delete(counts.context, counts.seen.items);
    return status;
}
