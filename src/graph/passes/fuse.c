/* Merges a batch normalisation, an addition or an activation into the node before it. */
#include "graph/stage.h"
#include "ops/neural/batch_normalization/batch_normalization.h"

/* NULL if the operator takes none. */
static ac_activation *activation_of(const ac_node *node)
{
    const ac_field *field = ac_field_find(node->op->fields, "activation");
    return field ? ac_advance(node->params, field->offset) : NULL;
}

/* The node that computes an input for this one alone, if it has room for an activation. */
static ac_node *open_producer(const ac_recording *recording, const ac_node *node, int input)
{
    const ac_value *value = ac_value_in(recording, node->inputs[input]);
    if (!value || value->is_kept || value->readers != 1 || !value->producer ||
        value->producer->output_count != 1 || value->tensor->info.type != AC_TYPE_F32 ||
        !ac_same_elements(&value->tensor->info, &node->outputs[0]->info) ||
        value->tensor->info.layout != node->outputs[0]->info.layout)
        return NULL;
    const ac_activation *activation = activation_of(value->producer);
    return activation && activation->kind == AC_ACTIVATION_NONE ? value->producer : NULL;
}

/* The producer takes the node's output and its place, where all its inputs are ready. */
static void absorb(ac_recording *recording, ac_node *producer, ac_node *node,
                   const ac_activation *activation)
{
    *activation_of(producer) = *activation;
    ac_node_set(&producer->outputs[0], node->outputs[0]);
    ac_value *output = ac_value_in(recording, node->outputs[0]);
    if (output)
        output->producer = producer;

    ac_node **nodes = recording->nodes.items;
    int place = node->place;
    ac_recording_remove(recording, node);
    nodes[producer->place] = NULL;
    nodes[place] = producer;
    producer->place = place;
}

static ac_tensor **free_residual(const ac_node *node)
{
    int index = node ? ac_operand_index(node->op->inputs, "residual") : -1;
    return index >= 0 && !node->inputs[index] ? &node->inputs[index] : NULL;
}

static void fuse_addition(ac_recording *recording, ac_node *addition)
{
    for (int side = 0; side < 2; side++) {
        ac_node *producer = open_producer(recording, addition, side);
        ac_tensor **residual = free_residual(producer), *other = addition->inputs[!side];
        const ac_tensor_info *sum = &addition->outputs[0]->info;
        if (residual && ac_same_elements(&other->info, sum) && other->info.layout == sum->layout) {
            ac_node_set(residual, other);
            absorb(recording, producer, addition, activation_of(addition));
            return;
        }
    }
}

static bool are_constant(ac_tensor *const *tensors, int count)
{
    for (int i = 0; i < count; i++)
        if (tensors[i] && !tensors[i]->storage->constant)
            return false;
    return true;
}

static bool can_fold_into(const ac_node *producer, const ac_node *normalization)
{
    if (!producer || !(producer->op->traits & AC_TRAIT_WEIGHTED) ||
        (producer->input_count > AC_RESIDUAL && producer->inputs[AC_RESIDUAL]))
        return false;
    const ac_tensor_info *between = &normalization->inputs[0]->info;
    bool same_channels = (producer->op->traits & AC_TRAIT_CHANNELS_LAST) ||
                         ac_batch_normalization_axis(between) == between->rank - 1;
    return same_channels && are_constant(&producer->inputs[AC_WEIGHTS], 2) &&
           are_constant(&normalization->inputs[1], 4);
}

static ac_status fold_normalization(ac_recording *recording, ac_node *node)
{
    ac_node *producer = open_producer(recording, node, 0);
    if (!can_fold_into(producer, node))
        return AC_OK;

    /* Its inputs are constant, so recording this function runs it. */
    const ac_batch_normalization_params *params = node->params;
    ac_tensor *weights, *bias, **statistics = &node->inputs[1];
    ac_function *none;
    AC_TRY(ac_recording_add_value(recording, producer->name, NULL, &weights));
    AC_TRY(ac_recording_add_value(recording, producer->name, NULL, &bias));
    AC_TRY(ac_fuse_batch_normalization_configure(
        producer->inputs[AC_WEIGHTS], statistics[0], statistics[1], statistics[2], statistics[3],
        producer->inputs[AC_BIAS], weights, bias,
        &(ac_fuse_batch_normalization_params){params->epsilon}, &none));
    ac_node_set(&producer->inputs[AC_WEIGHTS], weights);
    ac_node_set(&producer->inputs[AC_BIAS], bias);
    absorb(recording, producer, node, &params->activation);
    return AC_OK;
}

ac_status ac_fuse_nodes(ac_recording *recording)
{
    for (int place = 0; place < recording->nodes.count; place++) {
        ac_node *node = ac_node_at(recording, place);
        const ac_operator *op = node ? node->op : NULL;
        if (op == &ac_op_batch_normalization)
            AC_TRY(fold_normalization(recording, node));
        else if (op == &ac_op_arithmetic_addition)
            fuse_addition(recording, node);
        else if (op == &ac_op_activation && open_producer(recording, node, 0))
            absorb(recording, open_producer(recording, node, 0), node, node->params);
    }
    return AC_OK;
}
