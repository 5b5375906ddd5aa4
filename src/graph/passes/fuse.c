/* Merges a batch normalisation, a bias, a scale, an addition or an activation into the node before
 * it. */
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/reshape.h>

#include "core/quantization.h"
#include "graph/passes/rewrite.h"
#include "ops/neural/batch_normalization/batch_normalization.h"

#include <string.h>

/* The node that computes an input for this one alone, if it has room for an activation. */
static ac_node *open_producer(const ac_recording *recording, const ac_node *node, int input)
{
    const ac_value *value = ac_value_in(recording, node->inputs[input]);
    if (!ac_is_private(recording, node->inputs[input]) || !value->producer ||
        value->producer->output_count != 1 ||
        !ac_type_in(value->tensor->info.type, AC_FLOAT_TYPES) ||
        !ac_keeps_info(node, value->tensor))
        return NULL;
    const ac_activation *activation = ac_activation_of(value->producer);
    return activation && activation->kind == AC_ACTIVATION_NONE ? value->producer : NULL;
}

/* NULL if the operator has none of that name. */
static ac_tensor **input_named(const ac_node *node, const char *name)
{
    int index = ac_operand_index(node->op->inputs, name);
    return index >= 0 ? &node->inputs[index] : NULL;
}

static ac_tensor **free_residual(const ac_node *node)
{
    ac_tensor **residual = node ? input_named(node, "residual") : NULL;
    return residual && !*residual ? residual : NULL;
}

/* The input of a weighted layer that a factor for each output channel can go into. */
static ac_tensor **factors_of(const ac_node *layer)
{
    ac_tensor **scales = input_named(layer, "scales");
    return scales ? scales : &layer->inputs[AC_WEIGHTS];
}

static void fuse_addition(ac_recording *recording, ac_node *addition)
{
    for (int side = 0; side < 2; side++) {
        ac_node *producer = open_producer(recording, addition, side);
        ac_tensor **residual = free_residual(producer), *other = addition->inputs[!side];
        if (residual && ac_keeps_info(addition, other)) {
            ac_node_set(residual, other);
            ac_absorb(recording, producer, addition, ac_activation_of(addition));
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

/* The axis of the output's channels if they can be scaled and shifted in the weights, else -1. */
static int foldable_axis(const ac_node *producer)
{
    if (!producer || !(producer->op->traits & AC_TRAIT_WEIGHTED) || !free_residual(producer) ||
        !are_constant(factors_of(producer), 1) || !are_constant(input_named(producer, "bias"), 1))
        return -1;
    const ac_tensor_info *dst = &producer->outputs[0]->info;
    return producer->op->traits & AC_TRAIT_CHANNELS_LAST ? ac_batch_normalization_axis(dst)
                                                         : dst->rank - 1;
}

static bool can_fold_into(const ac_node *producer, const ac_node *normalization)
{
    return foldable_axis(producer) ==
               ac_batch_normalization_axis(&normalization->inputs[0]->info) &&
           are_constant(&normalization->inputs[1], 4);
}

/* Whether a tensor that broadcasts to `dst` varies on no axis but this one. */
static bool follows_axis(const ac_tensor_info *info, const ac_tensor_info *dst, int axis)
{
    int own = axis - (dst->rank - info->rank);
    return ac_tensor_info_elements(info) == (own >= 0 ? info->shape[own] : 1);
}

/* Combines a constant input of a layer with one number for each channel. */
static ac_status fold_into_input(ac_recording *recording, const ac_operator *op, ac_tensor **input,
                                 ac_tensor *numbers)
{
    ac_list column = {(*input)->info.rank, {-1, 1, 1, 1, 1, 1, 1, 1}};
    ac_tensor *result;
    AC_TRY(ac_fold_constants(recording, &ac_op_reshape, AC_TENSORS(numbers),
                             &(ac_reshape_params){column}, &numbers));
    AC_TRY(ac_fold_constants(recording, op, AC_TENSORS(*input, numbers), NULL, &result));
    result->info.layout = (*input)->info.layout;
    ac_node_set(input, result);
    return AC_OK;
}

static ac_status fold_numbers(ac_recording *recording, ac_node *producer, const ac_operator *op,
                              ac_tensor *numbers)
{
    ac_tensor **weights = factors_of(producer), **bias = input_named(producer, "bias");
    if (op == &ac_op_pixel_wise_multiplication)
        AC_TRY(fold_into_input(recording, op, weights, numbers));
    if (*bias || op == &ac_op_pixel_wise_multiplication)
        return *bias ? fold_into_input(recording, op, bias, numbers) : AC_OK;

    ac_tensor *flat, *spread;
    AC_TRY(ac_fold_constants(recording, &ac_op_reshape, AC_TENSORS(numbers),
                             &(ac_reshape_params){AC_LIST(-1)}, &flat));
    AC_TRY(ac_fold_constants(recording, &ac_op_broadcast, AC_TENSORS(flat),
                             &(ac_broadcast_params){AC_LIST((*weights)->info.shape[0])}, &spread));
    ac_node_set(bias, spread);
    return AC_OK;
}

/* Takes an addition or a multiplication. */
static ac_status fuse_arithmetic(ac_recording *recording, ac_node *node)
{
    for (int side = 0; side < 2 && ac_node_is(node, node->op); side++) {
        ac_node *producer = open_producer(recording, node, side);
        ac_tensor *other = node->inputs[!side];
        int axis = foldable_axis(producer);
        if (axis >= 0 && other->storage->constant && ac_tensor_info_elements(&other->info) > 0 &&
            follows_axis(&other->info, &node->outputs[0]->info, axis)) {
            AC_TRY(fold_numbers(recording, producer, node->op, other));
            ac_absorb(recording, producer, node, ac_activation_of(node));
            return AC_OK;
        }
    }
    if (node->op == &ac_op_arithmetic_addition)
        fuse_addition(recording, node);
    return AC_OK;
}

static ac_status fold_normalization(ac_recording *recording, ac_node *node)
{
    ac_node *producer = open_producer(recording, node, 0);
    if (!can_fold_into(producer, node))
        return AC_OK;

    /* Its inputs are constant, so recording this function runs it. */
    const ac_batch_normalization_params *params = node->params;
    ac_tensor *weights, *bias, **statistics = &node->inputs[1];
    ac_tensor **old_weights = factors_of(producer), **old_bias = input_named(producer, "bias");
    AC_TRY(ac_recording_add_value(recording, producer->name, NULL, &weights));
    AC_TRY(ac_recording_add_value(recording, producer->name, NULL, &bias));
    AC_TRY(ac_record(recording, &ac_op_fuse_batch_normalization,
                     AC_TENSORS(*old_weights, statistics[0], statistics[1], statistics[2],
                                statistics[3], *old_bias),
                     AC_TENSORS(weights, bias),
                     &(ac_fuse_batch_normalization_params){params->epsilon}));
    ac_node_set(old_weights, weights);
    ac_node_set(old_bias, bias);
    ac_absorb(recording, producer, node, &params->activation);
    return AC_OK;
}

ac_status ac_fuse_nodes(ac_recording *recording)
{
    AC_FOR_EACH_NODE (node, recording) {
        const ac_operator *op = node->op;
        if (op == &ac_op_batch_normalization)
            AC_TRY(fold_normalization(recording, node));
        else if (op == &ac_op_arithmetic_addition || op == &ac_op_pixel_wise_multiplication)
            AC_TRY(fuse_arithmetic(recording, node));
        else if (op == &ac_op_activation && open_producer(recording, node, 0))
            ac_absorb(recording, open_producer(recording, node, 0), node, node->params);
    }
    return AC_OK;
}

static void set_field(const ac_node *node, const char *name, const void *value)
{
    memcpy(ac_advance(node->params, ac_field_find(node->op->fields, name)->offset), value,
           sizeof(int));
}

/* The layer still rounds its sums as the removed tensor was quantised, so no byte changes.
 */
static void fuse_quantized_addition(ac_recording *recording, ac_node *addition)
{
    for (int side = 0; side < 2; side++) {
        ac_tensor *sum = addition->inputs[side], *other = addition->inputs[!side];
        ac_node *layer =
            ac_is_private(recording, sum) ? ac_value_in(recording, sum)->producer : NULL;
        ac_tensor **residual = free_residual(layer);
        if (!layer || !residual || !ac_node_is(layer, layer->op) || !ac_keeps_info(addition, sum) ||
            !ac_keeps_info(addition, other))
            continue;
        set_field(layer, "sum_scale", &sum->info.quantization.scale);
        set_field(layer, "sum_zero_point", &sum->info.quantization.zero_point);
        ac_node_set(residual, other);
        ac_absorb(recording, layer, addition, ac_activation_of(addition));
        return;
    }
}

void ac_fuse_quantized_residuals(ac_recording *recording)
{
    AC_FOR_EACH_NODE (node, recording)
        if (node->op == &ac_op_arithmetic_addition &&
            ac_type_in(node->outputs[0]->info.type, AC_ASYMMETRIC8_TYPES))
            fuse_quantized_addition(recording, node);
}
