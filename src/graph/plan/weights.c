#include "graph/plan/weights.h"

#include "graph/constants/lazy_fold.h"
#include "runtime/origin.h"

static ac_status visit_if_constant(const ac_tensor *tensor, ac_storage_visitor *visit,
                                   void *argument)
{
    return tensor && tensor->storage->constant ? visit(tensor->storage, argument) : AC_OK;
}

ac_status ac_recording_visit_constants(const ac_recording *recording, ac_storage_visitor *visit,
                                       void *argument)
{
    AC_FOR_EACH_NODE (node, recording)
        for (int i = 0; i < node->input_count; i++)
            AC_TRY(visit_if_constant(node->inputs[i], visit, argument));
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

ac_status ac_stage_visit_kept(const ac_stage *stage, ac_storage_visitor *visit, void *argument)
{
    for (int i = 0; i < stage->functions.count; i++)
        AC_TRY(visit_read_in_runs(ac_pointer_at(&stage->functions, i), visit, argument));

    const ac_recording *source = stage->plan->source;
    for (int place = stage->end_node; place < source->nodes.count; place++) {
        const ac_node *later = ac_node_at(source, place);
        for (int i = 0; i < later->input_count; i++)
            AC_TRY(visit_if_constant(ac_stage_lowered(stage, later->inputs[i]), visit, argument));
    }
    return AC_OK;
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

ac_status ac_stage_prepare_functions(ac_stage *stage)
{
    /* Weights that layers share stay until the last of those is packed. */
    ac_pages pages = {0};
    for (int i = 0; i < stage->functions.count; i++) {
        const ac_function *function = ac_pointer_at(&stage->functions, i);
        ac_for_each_input_storage(function, ac_storage_hold);
        pages.expected = ac_size_add(pages.expected, function->call.packed_bytes);
    }
    ac_status status = ac_stage_visit_kept(stage, pin, NULL);

    /* Backwards: the last layers tend to be the largest, and the first are soon run. Each is
     * packed into the pages that those before it have shed. */
    for (int i = stage->functions.count - 1; i >= 0; i--) {
        ac_function *function = ac_pointer_at(&stage->functions, i);
        if (status == AC_OK)
            status = ac_cache_prepare(&stage->plan->cache, function, &pages);
        if (status == AC_OK) /* preparing may have chosen an implementation that packs less */
            status = visit_read_in_runs(function, pin, NULL);
        ac_for_each_input_storage(function, ac_storage_let_go);
        for (int b = 0; status == AC_OK && b < function->binding_count; b++)
            ac_storage_shed(function->bindings[b].tensor->storage, &pages);
    }
    ac_pages_finish(&pages);
    AC_TRY(status);

    /* What only planning has read, or nothing has. */
    AC_TRY(ac_recording_visit_constants(stage->plan->source, shed, NULL));
    return ac_cache_visit_folded(&stage->plan->cache, shed, NULL);
}
