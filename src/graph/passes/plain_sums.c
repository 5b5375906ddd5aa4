/* Keeps Winograd and FFT out of convolutions whose rounding errors could become wrong answers.
 *
 * Those methods give 1e-7 where a plain sum gives exactly 0. That is harmless until a comparison, a
 * rounding or a division makes a large difference of it, as when a mask is dilated with a
 * convolution and "> 0". So this walks from the last node to the first, and marks each value that
 * leads to such a node. It stops behind a layer with a trained bias: no exact value gets through
 * that, and so a detector's backbone keeps its speed, though its scores meet a threshold. */
#include <arm_compute/functions/convolution.h>

#include "graph/passes/rewrite.h"

#include <math.h>

static bool is_float(const ac_tensor *tensor)
{
    return ac_type_in(tensor->info.type, AC_FLOAT_TYPES | AC_TYPES(F64));
}

static bool has_sensitive_activation(const ac_node *node)
{
    const ac_activation *own =
        node->op == &ac_op_activation ? node->params : ac_activation_of(node);
    return own && (own->kind == AC_ACTIVATION_SQRT || own->kind == AC_ACTIVATION_THRESHOLDED_RELU);
}

static bool has_sensitive_result(const ac_recording *recording, const ac_node *node)
{
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(recording, node->outputs[i]);
        if (node->outputs[i] && (!is_float(node->outputs[i]) || (value && value->is_sensitive)))
            return true;
    }
    return has_sensitive_activation(node);
}

/* Converters give a bias of zeros to layers that have none. */
static ac_status find_trained_bias(const ac_node *node, bool *is_found)
{
    ac_tensor *bias = node->op->traits & AC_TRAIT_WEIGHTED
                          ? node->inputs[ac_operand_index(node->op->inputs, "bias")]
                          : NULL;
    *is_found = false;
    if (!bias || !bias->storage->constant || !is_float(bias))
        return AC_OK;
    void *values;
    AC_TRY(ac_tensor_map(bias, AC_ACCESS_READ, &values));
    for (int64_t i = 0; !*is_found && i < bias->info.shape[0]; i++) {
        double value =
            ac_scalar_load(bias->info.type, ac_advance(values, i * bias->info.strides[0]));
        *is_found = 2 * value != floor(2 * value); /* halves come from rounding as floor(x + 0.5) */
    }
    return ac_tensor_unmap(bias);
}

static ac_status mark_inputs(const ac_recording *recording, const ac_node *node, bool is_sensitive)
{
    bool stops = false;
    if (is_sensitive)
        AC_TRY(find_trained_bias(node, &stops));
    uint32_t own =
        node->op->sensitive_inputs ? node->op->sensitive_inputs(node->op, node->params) : 0;
    for (int i = 0; i < node->input_count; i++) {
        ac_value *value = ac_value_in(recording, node->inputs[i]);
        if (value && ((is_sensitive && !stops) || (i < 32 && own >> i & 1)))
            value->is_sensitive = true;
    }
    return AC_OK;
}

ac_status ac_choose_plain_sums(ac_recording *recording, bool everywhere)
{
    AC_FOR_EACH_NODE_BACKWARDS (node, recording) {
        bool is_sensitive = has_sensitive_result(recording, node);
        AC_TRY(mark_inputs(recording, node, is_sensitive));
        ac_convolution_params *params = node->op == &ac_op_convolution ? node->params : NULL;
        if (params && (everywhere || is_sensitive) && is_float(node->outputs[0]) &&
            params->method == AC_CONVOLUTION_AUTOMATIC)
            params->method = AC_CONVOLUTION_PLAIN;
    }
    return AC_OK;
}
