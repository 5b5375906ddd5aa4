/* Undoes the fusions that an integer layer cannot have: a residual, and any activation but a clamp.
 * Calibration and quantisation both begin here, so that they see the same values. */
#include <arm_compute/functions/arithmetic.h>

#include "base/hash.h"
#include "core/activation.h"
#include "graph/passes/quantized.h"

/* The node writes a new value in place of its output, which it returns for another to write. */
static ac_status divert_output(ac_recording *recording, ac_node *node, const char *reason,
                               ac_tensor **output)
{
    ac_value *old = ac_value_in(recording, node->outputs[0]);
    ac_tensor_info info = ac_info_like(&old->tensor->info);
    ac_tensor *between;
    AC_TRY(ac_recording_add_value(recording, node->name, &info, &between));
    ac_value *value = ac_value_in(recording, between);
    value->has_given_info = false;
    value->like = old->tensor;
    value->identity = ac_hash(old->identity, reason, 1);
    ac_node_set_output(recording, node, 0, between);
    *output = old->tensor;
    return AC_OK;
}

static ac_status separate(ac_recording *recording, ac_node *node)
{
    ac_activation *own = ac_activation_of(node);
    if (!own || node->op == &ac_op_activation || !ac_has_integer_kernels(node->op) ||
        !ac_value_in(recording, node->outputs[0]) || node->outputs[0]->info.type != AC_TYPE_F32)
        return AC_OK;
    float low, high;
    ac_activation curve = {0};
    ac_tensor *activated = NULL, *sum;
    if (!ac_activation_bounds(*own, &low, &high)) {
        AC_TRY(divert_output(recording, node, "activation", &activated));
        curve = *own;
        *own = (ac_activation){0};
    }
    ac_tensor *before = node->outputs[0];
    int residual = ac_operand_index(node->op->inputs, "residual");
    if (residual >= 0 && node->inputs[residual] &&
        node->inputs[residual]->info.layout == before->info.layout) {
        AC_TRY(divert_output(recording, node, "residual", &sum));
        AC_TRY(ac_record(recording, &ac_op_arithmetic_addition,
                         AC_TENSORS(node->outputs[0], node->inputs[residual]), AC_TENSORS(sum),
                         &(ac_arithmetic_params){.activation = *own}));
        ac_node_set(&node->inputs[residual], NULL);
        *own = (ac_activation){0};
    }
    return activated ? ac_record(recording, &ac_op_activation, AC_TENSORS(before),
                                 AC_TENSORS(activated), &curve)
                     : AC_OK;
}

ac_status ac_separate_layers(ac_recording *recording)
{
    AC_FOR_EACH_NODE (node, recording) {
        AC_TRY(ac_move_to_end(recording, node));
        AC_TRY(separate(recording, node));
    }
    return AC_OK;
}
