/* Joins a lowered stage to what comes after it: later stages, and the graph's own tensors. */
#include "graph/plan/plan.h"

#include "ops/operators.h"

/* Shows the planned info on the graph's tensor, and keeps its memory if that still fits. */
static ac_status update_info(ac_value *value)
{
    ac_tensor_info planned = ac_info_like(&value->lowered->info), *own = &value->tensor->info;
    if (value->state)
        AC_TRY(ac_state_check(value->state, &planned));
    else if (ac_same_elements(own, &planned) && own->format == planned.format) {
        own->layout = planned.layout;
        own->undefined_margin = planned.undefined_margin;
        return AC_OK;
    }
    if (!value->is_bound)
        return ac_value_renew(value, &planned);
    if (!ac_same_elements(own, &planned))
        return AC_INVALID("it is %s, but is bound to %s", ac_describe(&planned).text,
                          ac_describe(own).text);
    return AC_OK;
}

/* The node that computes an output writes straight into the graph's tensor. A constant, an input or
 * another output is copied there. */
static ac_status connect_output(ac_stage *stage, ac_value *output)
{
    ac_value *computed = ac_value_in(&stage->recording, output->lowered);
    if (computed && computed->producer && !computed->is_kept) {
        computed->is_kept = true;
        output->written = computed->tensor;
        return ac_tensor_follow(computed->tensor, output->tensor);
    }
    ac_tensor *copy;
    AC_TRY(ac_recording_add_value(&stage->recording, output->name, NULL, &copy));
    AC_TRY(ac_tensor_follow(copy, output->tensor));
    output->written = copy;
    ac_value *value = ac_value_in(&stage->recording, copy);
    value->is_kept = value->has_given_info = true;
    return ac_record(&stage->recording, &ac_op_reshape, AC_TENSORS(output->lowered),
                     AC_TENSORS(copy), NULL);
}

ac_status ac_stage_connect(ac_stage *stage)
{
    const ac_recording *source = stage->plan->source;
    for (int i = 0; i < source->values.count; i++) {
        ac_value *value = ac_value_at(source, i);
        int place = value->producer ? value->producer->place : -1;
        if (place < stage->first_node || place >= stage->end_node)
            continue;
        AC_TRY(ac_blame(value->name, update_info(value)));
        if (value->is_output)
            AC_TRY(ac_blame(value->name, connect_output(stage, value)));
    }

    for (int place = stage->end_node; place < source->nodes.count; place++) {
        const ac_node *later = ac_node_at(source, place);
        for (int i = 0; i < later->input_count; i++) {
            ac_value *computed =
                ac_value_in(&stage->recording, ac_stage_lowered(stage, later->inputs[i]));
            if (computed) /* what a later stage does with it is not known yet */
                computed->is_kept = computed->is_sensitive = true;
        }
    }
    return AC_OK;
}

ac_status ac_stage_place_caches(ac_stage *stage)
{
    for (int i = 0; i < stage->plan->states.count; i++) {
        ac_state *state = ac_pointer_at(&stage->plan->states, i);
        ac_value *output = state->output;
        int place = output->producer->place;
        if (place < stage->first_node || place >= stage->end_node)
            continue;
        state->is_in_place =
            ac_node_appends_to(ac_value_of(output->written)->producer, output->written, state);
        if (!state->is_in_place)
            continue;
        AC_TRY(ac_cache_show(state, output, output->tensor->info.shape[state->axis]));
        AC_TRY(ac_tensor_follow(output->written, output->tensor));
    }
    return AC_OK;
}
