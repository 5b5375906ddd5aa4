/* Making, preparing and running the stages of a plan. */
#include "base/float_mode.h"
#include "core/quantization.h"
#include "graph/constants/folding.h"
#include "graph/plan/weights.h"
#include "runtime/memory_group.h"

#include <string.h>

static void destroy_stage(ac_stage *stage)
{
    ac_context *context = stage->recording.context;
    ac_memory_group_destroy(stage->memory);
    for (int i = 0; i < stage->functions.count; i++)
        ac_function_destroy(ac_pointer_at(&stage->functions, i));
    ac_delete_all(context, &stage->guards);
    ac_recording_clear(&stage->recording);
    ac_context_delete(context, stage->functions.items);
    ac_context_delete(context, stage);
}

void ac_plan_drop_stages(ac_plan *plan, int first)
{
    ac_cache_mark_stale(&plan->cache, first);
    while (plan->stages.count > first)
        destroy_stage(ac_stage_at(plan, --plan->stages.count));
}

void ac_plan_note_change(ac_plan *plan, const ac_value *end)
{
    (void)end;
    ac_plan_drop_stages(plan, 0);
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
    bool shares = !(stage->plan->options.disabled & AC_OPTIMIZATION_SHARING);
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(&stage->recording, node->outputs[i]);
        if (value)
            value->tensor->info.layout = value->layout;
        if (shares && value && !value->is_kept && (value->is_placed || !value->tensor->is_view))
            AC_TRY(ac_memory_group_add_tensor(stage->memory, value->tensor));
    }
    return AC_OK;
}

static ac_status build_stage(ac_stage *stage, bool is_running)
{
    ac_recording *recording = &stage->recording;
    AC_TRY(ac_stage_lower(stage, is_running));
    AC_TRY(ac_stage_connect(stage));
    AC_TRY(ac_run_passes(recording, &stage->plan->options,
                         stage->first_node ? NULL : stage->plan->source));
    AC_TRY(ac_stage_place_caches(stage));
    AC_TRY(ac_memory_group_create(recording->context, &stage->memory));
    AC_FOR_EACH_NODE (node, recording)
        AC_TRY(ac_blame(node->name, create_function(stage, node)));
    return AC_OK;
}

ac_status ac_plan_add_stage(ac_plan *plan, bool is_running)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    int index = plan->cache.stage = plan->stages.count;
    ac_stage *stage = ac_push_new(plan->source->context, &plan->stages, sizeof *stage);
    if (!stage)
        return AC_ERROR_OUT_OF_MEMORY;
    stage->recording = ac_folding_recording(&plan->cache);
    stage->plan = plan;
    stage->first_node = index ? ac_stage_at(plan, index - 1)->end_node : 0;
    ac_status status = build_stage(stage, is_running);
    if (status != AC_OK)
        ac_plan_drop_stages(plan, index);
    return status;
}

ac_status ac_plan_prepare_stage(ac_plan *plan, int index)
{
    ac_stage *stage = ac_stage_at(plan, index);
    if (stage->is_prepared)
        return AC_OK;
    plan->cache.stage = index;
    ac_status status = ac_memory_group_allocate(stage->memory);
    if (status == AC_OK)
        status = ac_stage_prepare_functions(stage);
    if (status != AC_OK) {
        ac_plan_drop_stages(plan, index);
        return status;
    }
    stage->is_prepared = true;
    if (ac_stage_is_last(stage))
        ac_cache_drop_stale(&plan->cache);
    return AC_OK;
}

static ac_status drop_if_outdated(ac_plan *plan, int index)
{
    const ac_stage *stage = ac_stage_at(plan, index);
    for (int i = 0; i < stage->guards.count; i++) {
        ac_guard *guard = ac_pointer_at(&stage->guards, i);
        char *now = guard->values + guard->bytes;
        AC_TRY(ac_tensor_read(guard->tensor, now, guard->bytes));
        if (memcmp(guard->values, now, guard->bytes) != 0) {
            ac_plan_drop_stages(plan, index);
            break;
        }
    }
    return AC_OK;
}

ac_status ac_plan_run(ac_plan *plan)
{
    for (int index = 0;; index++) {
        if (index < plan->stages.count)
            AC_TRY(drop_if_outdated(plan, index));
        if (index == plan->stages.count)
            AC_TRY(ac_plan_add_stage(plan, true));
        AC_TRY(ac_plan_prepare_stage(plan, index));
        const ac_stage *stage = ac_stage_at(plan, index);
        for (int i = 0; i < stage->functions.count; i++)
            AC_TRY(ac_function_enqueue(ac_pointer_at(&stage->functions, i)));
        if (ac_stage_is_last(stage))
            return AC_OK;
    }
}
