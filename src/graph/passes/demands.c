/* Finds, from the last node back, the quantisation that each float value ends up in. Quantisation
 * keeps the order of values, so it can happen before whatever only selects or clamps them. */
#include "core/activation.h"
#include "graph/passes/quantized.h"

bool ac_has_integer_kernels(const ac_operator *op)
{
    for (const ac_implementation *const *each = op->implementations; *each; each++)
        if ((*each)->is_quantized)
            return true;
    return false;
}

ac_quantization_params ac_quantization_params_of(const ac_tensor *tensor)
{
    const ac_quantization *own = &tensor->info.quantization;
    if (!ac_tensor_is_quantized(tensor) || own->scales)
        return (ac_quantization_params){0};
    return (ac_quantization_params){tensor->info.type, own->scale, own->zero_point};
}

static bool keeps_order(const ac_node *node)
{
    float low, high;
    return ac_has_trait(node, AC_TRAIT_SELECTS) ||
           (node->op == &ac_op_activation &&
            ac_activation_bounds(*(const ac_activation *)node->params, &low, &high));
}

static void add_demand(ac_demand *sum, ac_demand one)
{
    sum->is_mixed |= !one.wanted.type ||
                     (sum->wanted.type && !ac_same_quantization_params(sum->wanted, one.wanted));
    sum->wanted = one.wanted;
    sum->target = one.target ? one.target : sum->target;
    sum->feeds_weights |= one.feeds_weights;
}

/* Settles the demand on each output, now that all its readers have been seen, and sums those. */
static ac_demand settle_outputs(const ac_recording *recording, const ac_pass_options *options,
                                const ac_node *node, ac_demand *demands)
{
    ac_demand sum = {0};
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(recording, node->outputs[i]);
        if (!value) {
            sum.is_mixed |= node->outputs[i] != NULL;
            continue;
        }
        ac_demand *own = &demands[value->index];
        if (own->is_mixed || value->is_kept) {
            own->wanted = ac_calibrated_quantization(options, value->tensor);
            own->target = NULL;
        }
        if (value->readers || value->is_kept)
            add_demand(&sum, *own);
    }
    return sum;
}

static ac_demand demand_of(const ac_pass_options *options, const ac_node *node, ac_demand after)
{
    ac_demand demand = {.feeds_weights = after.feeds_weights || ac_has_weights(node)};
    if (node->op == &ac_op_quantization) {
        demand.wanted = ac_quantization_params_of(node->outputs[0]);
        demand.target = node->outputs[0];
    } else if (keeps_order(node) && !after.is_mixed &&
               (after.feeds_weights || !ac_quantizes(options))) {
        demand.wanted = after.wanted;
    }
    return demand;
}

void ac_find_demands(const ac_recording *recording, const ac_pass_options *options,
                     ac_demand *demands)
{
    AC_FOR_EACH_NODE_BACKWARDS (node, recording) {
        ac_demand demand =
            demand_of(options, node, settle_outputs(recording, options, node, demands));
        for (int i = 0; i < node->input_count; i++) {
            const ac_value *value = ac_value_in(recording, node->inputs[i]);
            if (value)
                add_demand(&demands[value->index], demand);
        }
    }
}
