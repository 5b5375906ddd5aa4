#include "graph/plan/weights.h"

#include "graph/constants/lazy_fold.h"
#include "runtime/origin.h"

#include <string.h>

static ac_status visit_if_constant(const ac_tensor *tensor, ac_storage_visitor *visit,
                                   void *argument)
{
    return tensor && tensor->storage->constant ? visit(tensor->storage, argument) : AC_OK;
}

ac_status ac_visit_constants(const ac_recording *recording, int first, int end,
                             ac_storage_visitor *visit, void *argument)
{
    for (int place = first; place < end; place++) {
        const ac_node *node = ac_node_at(recording, place);
        for (int i = 0; i < node->input_count; i++)
            AC_TRY(visit_if_constant(node->inputs[i], visit, argument));
    }
    return AC_OK;
}

static ac_status visit_read_in_runs(const ac_function *function, ac_storage_visitor *visit,
                                    void *argument)
{
    bool repacks = ac_function_repacks(function);
    for (int i = 0; i < function->binding_count; i++)
        if (repacks || !function->bindings[i].is_packed)
            AC_TRY(visit_if_constant(function->bindings[i].tensor, visit, argument));
    return AC_OK;
}

static ac_status visit_values(const ac_stage *stage, bool only_kept, ac_storage_visitor *visit,
                              void *argument)
{
    for (int i = 0; i < stage->recording.values.count; i++) {
        const ac_value *value = ac_value_at(&stage->recording, i);
        if (value->is_kept || !only_kept)
            AC_TRY(visit_if_constant(value->tensor, visit, argument));
    }
    return AC_OK;
}

ac_status ac_stage_visit_kept(const ac_stage *stage, ac_storage_visitor *visit, void *argument)
{
    for (int i = 0; i < stage->functions.count; i++)
        AC_TRY(visit_read_in_runs(ac_pointer_at(&stage->functions, i), visit, argument));
    return visit_values(stage, true, visit, argument);
}

static ac_status pin(ac_storage *storage, void *unused)
{
    (void)unused;
    return ac_storage_pin(storage);
}

static ac_status shed(ac_storage *storage, void *pages)
{
    ac_storage_shed(storage, pages);
    return AC_OK;
}

static ac_status hold(ac_storage *storage, void *unused)
{
    (void)unused;
    ac_storage_hold(storage);
    return AC_OK;
}

static ac_status let_go(ac_storage *storage, void *unused)
{
    (void)unused;
    ac_storage_let_go(storage);
    return AC_OK;
}

static ac_status load(ac_storage *storage, void *unused)
{
    (void)unused;
    return storage->origin ? ac_storage_allocate(storage, false) : AC_OK;
}

static ac_status hold_later_weights(ac_plan *plan, int first)
{
    int end = plan->source->nodes.count;
    plan->is_held = ac_context_new(plan->source->context, (size_t)end * sizeof(bool));
    if (!plan->is_held)
        return AC_ERROR_OUT_OF_MEMORY;
    for (int place = first; place < end; place++)
        plan->is_held[place] = true;
    ac_visit_constants(plan->source, first, end, hold, NULL);
    return ac_visit_constants(plan->source, first, end, load, NULL);
}

static void let_go_of_node(const ac_plan *plan, int place)
{
    if (plan->is_held && plan->is_held[place]) {
        ac_visit_constants(plan->source, place, place + 1, let_go, NULL);
        plan->is_held[place] = false;
    }
}

void ac_plan_let_go_of_weights(ac_plan *plan)
{
    for (int place = 0; plan->is_held && place < plan->source->nodes.count; place++)
        let_go_of_node(plan, place);
    ac_context_delete(plan->source->context, plan->is_held);
    plan->is_held = NULL;
}

static ac_status prepare_new_functions(const ac_stage *stage)
{
    /* Weights that layers share stay until the last of those is packed. */
    ac_pages pages = {0};
    ac_function **functions = stage->functions.items;
    ac_status status = AC_OK;
    for (int i = 0; i < stage->functions.count; i++) {
        if (functions[i]->is_prepared)
            continue;
        ac_for_each_input_storage(functions[i], ac_storage_hold);
        pages.expected = ac_size_add(pages.expected, functions[i]->call.packed_bytes);
        status = status == AC_OK ? visit_read_in_runs(functions[i], pin, NULL) : status;
    }

    /* Backwards: the last layers tend to be the largest, and the first are soon run. Each is
     * packed into the pages that those before it have shed. */
    for (int i = stage->functions.count - 1; i >= 0; i--) {
        ac_function *function = functions[i];
        if (function->is_prepared)
            continue;
        if (status == AC_OK)
            status = ac_cache_prepare(&stage->plan->cache, function, &pages);
        if (status == AC_OK) /* preparing may have chosen an implementation that packs less */
            status = visit_read_in_runs(function, pin, NULL);
        const ac_node *node = ac_node_at(&stage->recording, i); /* it keeps what was revised */
        memcpy(node->params, function->call.params, node->params_size);
        ac_for_each_input_storage(function, ac_storage_let_go);
        for (int b = 0; status == AC_OK && b < function->binding_count; b++)
            ac_storage_shed(function->bindings[b].tensor->storage, &pages);
    }
    ac_pages_finish(&pages);
    return status;
}

ac_status ac_stage_prepare_functions(ac_stage *stage)
{
    ac_plan *plan = stage->plan;
    if (stage->can_refit)
        return prepare_new_functions(stage);
    if (!plan->has_completed && !plan->is_held && !ac_stage_is_last(stage))
        AC_TRY(hold_later_weights(plan, stage->end_node));

    /* What a branch has packed goes when the other is taken, and must then be at hand again. */
    for (int place = stage->first_node; place < stage->end_node; place++)
        if (!ac_node_at(plan->source, place)->is_conditional)
            let_go_of_node(plan, place);
    AC_TRY(visit_values(stage, true, pin, NULL));
    AC_TRY(prepare_new_functions(stage));

    /* What only planning has read, or nothing has. */
    AC_TRY(ac_visit_constants(plan->source, stage->first_node, stage->end_node, shed, NULL));
    return visit_values(stage, false, shed, NULL);
}
