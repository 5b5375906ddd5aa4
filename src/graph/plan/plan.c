/* Making, preparing and running the stages of a plan. */
#include "graph/plan/plan.h"
#include "base/float_mode.h"
#include "core/quantization.h"
#include "graph/plan/weights.h"
#include "runtime/memory_group.h"

#include <string.h>

static void destroy_stage(ac_stage *stage)
{
    ac_context *context = stage->recording.context;
    ac_memory_group_destroy(stage->memory);
    for (int i = 0; i < stage->functions.count; i++)
        ac_function_destroy(ac_pointer_at(&stage->functions, i));
    for (int i = 0; i < stage->guards.count; i++)
        ac_context_delete(context, ac_pointer_at(&stage->guards, i));
    ac_recording_clear(&stage->recording);
    ac_context_delete(context, stage->functions.items);
    ac_context_delete(context, stage->guards.items);
    ac_context_delete(context, stage);
}

void ac_graph_drop_stages(ac_graph *graph, int first)
{
    ac_memos_mark_stale(graph, first);
    while (graph->stages.count > first)
        destroy_stage(ac_stage_at(graph, --graph->stages.count));
}

/* A function cannot infer the scale of a quantised output, so that gets its strides here. */
static ac_status renew_output(const ac_node *node, ac_tensor *output)
{
    if (node->op->view || !ac_type_in(output->info.type, AC_QUANTIZED_TYPES))
        return ac_tensor_renew(output, NULL);
    ac_tensor_info info = ac_info_like(&output->info);
    info = ac_info_in_preferred_order(node->op, ac_node_request(node).inputs, &info);
    return ac_tensor_renew(output, &info);
}

/* Outputs lose their infos first, so that the function can make them views, or lay them out as it
 * likes. This is all there is to layout propagation. */
static ac_status create_function(ac_stage *stage, const ac_node *node)
{
    for (int i = 0; i < node->output_count; i++) {
        ac_value *value = ac_value_in(&stage->recording, node->outputs[i]);
        if (value)
            value->layout = value->tensor->info.layout;
        if (value && !value->is_kept && !value->has_given_info && !value->is_placed)
            AC_TRY(renew_output(node, node->outputs[i]));
    }
    ac_request request = ac_node_request(node);
    ac_function *function;
    AC_TRY(ac_function_create(&request, &function));
    if (ac_context_push(stage->recording.context, &stage->functions, function) != AC_OK) {
        ac_function_destroy(function);
        return AC_ERROR_OUT_OF_MEMORY;
    }

    AC_TRY(ac_memory_group_add_function(stage->memory, function));
    bool shares = !(stage->graph->disabled & AC_OPTIMIZATION_SHARING);
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(&stage->recording, node->outputs[i]);
        if (value)
            value->tensor->info.layout = value->layout;
        if (shares && value && !value->is_kept && (value->is_placed || !value->tensor->is_view))
            AC_TRY(ac_memory_group_add_tensor(stage->memory, value->tensor));
    }
    return AC_OK;
}

static ac_status optimize(ac_stage *stage)
{
    ac_recording *recording = &stage->recording;
    unsigned enabled = ~stage->graph->disabled;
    ac_remove_dead_nodes(recording);
    if (enabled & AC_OPTIMIZATION_FUSION) {
        AC_TRY(ac_rewrite_nodes(recording));
        ac_remove_dead_nodes(recording);
        AC_TRY(ac_fuse_nodes(recording));
    }
    AC_TRY(ac_convert_to_integers(stage));
    if (enabled & AC_OPTIMIZATION_FUSION)
        ac_fuse_quantized_residuals(recording);
    AC_TRY(ac_choose_plain_sums(recording, !(enabled & AC_OPTIMIZATION_WINOGRAD)));
    if (stage->graph->precision == AC_TYPE_F16)
        AC_TRY(ac_convert_to_half(recording));
    ac_remove_dead_nodes(recording);
    if (enabled & AC_OPTIMIZATION_CHAINS)
        AC_TRY(ac_chain_nodes(recording));
    return enabled & AC_OPTIMIZATION_SHARING ? ac_place_parts(recording) : AC_OK;
}

static ac_status build_stage(ac_stage *stage, bool is_running)
{
    ac_recording *recording = &stage->recording;
    AC_TRY(ac_stage_lower(stage, is_running));
    AC_TRY(ac_stage_connect(stage));
    AC_TRY(optimize(stage));
    AC_TRY(ac_memory_group_create(recording->context, &stage->memory));
    for (int place = 0; place < recording->nodes.count; place++) {
        const ac_node *node = ac_node_at(recording, place);
        if (node)
            AC_TRY(ac_blame(node->name, create_function(stage, node)));
    }
    return AC_OK;
}

static ac_status add_stage(ac_graph *graph, bool is_running)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    ac_context *context = graph->source.context;
    int index = graph->stages.count;
    ac_stage *stage = ac_context_new(context, sizeof *stage);
    if (!stage || ac_context_push(context, &graph->stages, stage) != AC_OK) {
        ac_context_delete(context, stage);
        return AC_ERROR_OUT_OF_MEMORY;
    }
    stage->recording = (ac_recording){.context = context, .record = ac_stage_record};
    stage->graph = graph;
    stage->first_node = index ? ac_stage_at(graph, index - 1)->end_node : 0;
    ac_status status = build_stage(stage, is_running);
    if (status != AC_OK)
        ac_graph_drop_stages(graph, index);
    return status;
}

static bool is_last(const ac_stage *stage)
{
    return stage->end_node == stage->graph->source.nodes.count;
}

static ac_status prepare_stage(ac_graph *graph, int index)
{
    ac_stage *stage = ac_stage_at(graph, index);
    if (stage->is_prepared)
        return AC_OK;
    ac_status status = ac_memory_group_allocate(stage->memory);
    if (status == AC_OK)
        status = ac_stage_prepare_functions(stage, index);
    if (status != AC_OK) {
        ac_graph_drop_stages(graph, index);
        return status;
    }
    stage->is_prepared = true;
    if (is_last(stage))
        ac_memos_drop_stale(graph);
    return AC_OK;
}

ac_status ac_graph_plan(ac_graph *graph)
{
    AC_REQUIRE(graph);
    ac_graph_node(graph); /* which notices a stray call */
    if (graph->stray_call)
        return AC_INVALID(
            "a call of %s was given ac_graph_node(), but none of the graph's tensors, "
            "so it would never run; have it write one from ac_graph_add_tensor()",
            graph->stray_call);
    return graph->stages.count ? AC_OK : add_stage(graph, false);
}

ac_status ac_graph_prepare(ac_graph *graph)
{
    AC_TRY(ac_graph_plan(graph));
    if (ac_graph_is_quantized(graph) && !graph->is_calibrated)
        return AC_INVALID("a graph in %s needs ranges; see ac_graph_calibrate",
                          ac_data_type_name(graph->precision));
    if (graph->source.nodes.count && !ac_stage_at(graph, 0)->functions.count &&
        is_last(ac_stage_at(graph, 0)) && !graph->outputs.count)
        return AC_INVALID("the graph has no output; see ac_graph_add_output");
    return prepare_stage(graph, 0);
}

static ac_status drop_if_outdated(ac_graph *graph, int index)
{
    const ac_stage *stage = ac_stage_at(graph, index);
    for (int i = 0; i < stage->guards.count; i++) {
        ac_guard *guard = ac_pointer_at(&stage->guards, i);
        char *now = guard->values + guard->bytes;
        AC_TRY(ac_tensor_read(guard->tensor, now, guard->bytes));
        if (memcmp(guard->values, now, guard->bytes) != 0) {
            ac_graph_drop_stages(graph, index);
            break;
        }
    }
    return AC_OK;
}

static ac_status run_stages(ac_graph *graph)
{
    for (int index = 0;; index++) {
        if (index < graph->stages.count)
            AC_TRY(drop_if_outdated(graph, index));
        if (index == graph->stages.count)
            AC_TRY(add_stage(graph, true));
        AC_TRY(prepare_stage(graph, index));
        const ac_stage *stage = ac_stage_at(graph, index);
        for (int i = 0; i < stage->functions.count; i++)
            AC_TRY(ac_function_run(ac_pointer_at(&stage->functions, i)));
        if (is_last(stage))
            return AC_OK;
    }
}

ac_status ac_graph_run(ac_graph *graph)
{
    AC_REQUIRE(graph);
    ac_graph_await_outputs(graph, true);
    AC_TRY(ac_graph_check_ends(graph));
    AC_TRY(ac_graph_prepare(graph));
    AC_TRY(run_stages(graph));
    ac_graph_await_outputs(graph, false);
    return AC_OK;
}
