/* Runs a float node on integers, if its inputs are dequantised, its output will be quantised, and
 * its operator accepts the quantised operands. A dequantisation then follows it, which the next
 * node skips in turn. Every node goes to the end of the list, so that new ones can come between. */
#include <arm_compute/functions/reshape.h>

#include "core/activation.h"
#include "graph/passes/quantized.h"
#include "ops/neural/quantization/quantization.h"

typedef struct pass {
    const ac_pass_options *options;
    ac_recording *recording;
    ac_demand *demands; /* of the values that there were at the start */
} pass;

static ac_demand demand_on(const pass *self, const ac_tensor *tensor)
{
    const ac_value *value = ac_value_in(self->recording, tensor);
    return value ? self->demands[value->index] : (ac_demand){0};
}

/* The quantised tensor that has the same values, or NULL. */
static ac_tensor *twin_of(const pass *self, const ac_tensor *tensor)
{
    const ac_node *node = ac_producer(self->recording, tensor, &ac_op_dequantization);
    return node ? node->inputs[0] : ac_quantized_constant(tensor);
}

/* A refusal only means that the node stays as it is. */
static ac_status attempt(const pass *self, const ac_operator *op, ac_tensors inputs,
                         ac_tensors outputs, const void *params, bool *is_done)
{
    ac_status status = ac_record(self->recording, op, inputs, outputs, params);
    *is_done = status == AC_OK;
    return status == AC_ERROR_INVALID || status == AC_ERROR_UNSUPPORTED ? AC_OK : status;
}

static ac_status add_twin(const pass *self, const char *name, const ac_tensor *like,
                          ac_quantization_params quantization, ac_tensor **twin)
{
    ac_tensor_info info = ac_info_retyped(&like->info, quantization.type);
    info.quantization = ac_quantization_from(quantization);
    AC_TRY(ac_recording_add_value(self->recording, name, &info, twin));
    ac_value_of(*twin)->like = like;
    ac_value_in(self->recording, *twin)->has_given_info = ac_has_given_info(self->recording, like);
    return AC_OK;
}

/* Quantises a tensor by its calibrated range, or finds the node that has done so for an earlier
 * reader. */
static ac_status quantize_by_range(const pass *self, const ac_node *reader, ac_tensor *tensor,
                                   ac_tensor **twin)
{
    ac_quantization_params quantization = ac_calibrated_quantization(self->options, tensor);
    if (!quantization.type)
        return AC_OK;
    for (int place = self->recording->nodes.count - 1; place > reader->place; place--) {
        const ac_node *node = ac_node_at(self->recording, place);
        if (ac_node_is(node, &ac_op_quantization) && node->inputs[0] == tensor &&
            ac_same_quantization_params(ac_quantization_params_of(node->outputs[0]),
                                        quantization)) {
            *twin = node->outputs[0];
            return AC_OK;
        }
    }
    AC_TRY(add_twin(self, reader->name, tensor, quantization, twin));
    return ac_record(self->recording, &ac_op_quantization, AC_TENSORS(tensor), AC_TENSORS(*twin),
                     NULL);
}

/* Calibration quantises the layers with weights, and what carries values from one to the next. */
static bool is_calibrated(const pass *self, const ac_node *node)
{
    bool has_twin = false;
    for (int i = 0; i < node->input_count; i++)
        has_twin |= ac_producer(self->recording, node->inputs[i], &ac_op_dequantization) != NULL;
    return ac_quantizes(self->options) &&
           (ac_has_weights(node) || (has_twin && demand_on(self, node->outputs[0]).feeds_weights));
}

/* Sets inputs[index], or leaves it NULL. The inputs before it are set. */
static ac_status find_input(const pass *self, const ac_node *node, int index, ac_tensor **inputs)
{
    ac_tensor *tensor = node->inputs[index];
    bool is_constant = tensor->storage->constant, has_weights = ac_has_weights(node);
    if (has_weights && index == AC_BIAS)
        return ac_quantize_bias(self->recording, tensor, inputs[AC_SRC], inputs[AC_WEIGHTS],
                                &inputs[index]);
    inputs[index] = twin_of(self, tensor);
    if (inputs[index] || !is_calibrated(self, node))
        return AC_OK;
    if (!is_constant)
        return quantize_by_range(self, node, tensor, &inputs[index]);
    if (has_weights && index == AC_WEIGHTS)
        return ac_quantize_weights(self->recording, node, inputs[AC_SRC], &inputs[index]);
    return ac_quantize_constant(self->recording, tensor, self->options->precision, &inputs[index]);
}

/* `operands` has the quantised inputs, and room for the outputs. */
static ac_status compute_quantized(const pass *self, const ac_node *node, ac_tensor **operands,
                                   ac_quantization_params quantization, bool *is_done)
{
    ac_tensor **outputs = operands + node->input_count;
    for (int i = 0; i < node->output_count; i++) {
        outputs[i] = demand_on(self, node->outputs[i]).target;
        if (!outputs[i] ||
            !ac_same_quantization_params(ac_quantization_params_of(outputs[i]), quantization))
            AC_TRY(add_twin(self, ac_value_in(self->recording, node->outputs[i])->name,
                            node->outputs[i], quantization, &outputs[i]));
    }
    AC_TRY(attempt(self, node->op, (ac_tensors){node->input_count, operands},
                   (ac_tensors){node->output_count, outputs}, node->params, is_done));
    if (*is_done)
        ac_node_at(self->recording, self->recording->nodes.count - 1)->traced = node->traced;
    for (int i = 0; *is_done && i < node->output_count; i++)
        AC_TRY(ac_record(self->recording, &ac_op_dequantization, AC_TENSORS(outputs[i]),
                         AC_TENSORS(node->outputs[i]), NULL));
    return AC_OK;
}

/* The one that all the inputs that were float share; it has no type if they differ. */
static ac_quantization_params common_quantization(const ac_node *node, ac_tensor *const *inputs)
{
    ac_quantization_params quantization = ac_quantization_params_of(inputs[0]);
    for (int i = 1; i < node->input_count; i++)
        if (ac_is_f32(node->inputs[i]) &&
            !ac_same_quantization_params(ac_quantization_params_of(inputs[i]), quantization))
            return (ac_quantization_params){0};
    return quantization;
}

static bool can_requantize(const ac_node *node)
{
    return node->output_count == 1 &&
           (ac_has_integer_kernels(node->op) || node->op == &ac_op_concatenate);
}

static ac_status compute_on_integers(const pass *self, const ac_node *node, ac_tensor **operands,
                                     bool *is_done)
{
    for (int i = 0; i < node->input_count; i++) {
        if (!ac_is_f32(node->inputs[i])) {
            operands[i] = node->inputs[i];
            continue;
        }
        AC_TRY(find_input(self, node, i, operands));
        if (!operands[i])
            return AC_OK;
    }
    ac_quantization_params quantization = demand_on(self, node->outputs[0]).wanted;
    if (quantization.type && can_requantize(node))
        AC_TRY(compute_quantized(self, node, operands, quantization, is_done));
    quantization = common_quantization(node, operands);
    if (!*is_done && quantization.type && ac_has_trait(node, AC_TRAIT_SELECTS))
        AC_TRY(compute_quantized(self, node, operands, quantization, is_done));
    return AC_OK;
}

static bool is_candidate(const pass *self, const ac_node *node)
{
    /* A node of constants is here because it is too large to fold. */
    bool varies = false;
    for (int i = 0; i < node->input_count; i++)
        varies |= node->inputs[i] && !node->inputs[i]->storage->constant;
    for (int i = 0; i < node->output_count; i++)
        if (!ac_is_f32(node->outputs[i]) || !ac_value_in(self->recording, node->outputs[i]))
            return false;
    if (!varies || !ac_is_f32(node->inputs[0]))
        return false;
    if (ac_quantizes(self->options) && !is_calibrated(self, node) &&
        !demand_on(self, node->outputs[0]).target)
        return ac_has_trait(node, AC_TRAIT_SELECTS) &&
               node->input_count == 1; /* which loses nothing */
    return ac_has_trait(node, AC_TRAIT_SELECTS) ||
           (can_requantize(node) && demand_on(self, node->outputs[0]).wanted.type);
}

/* A quantisation of dequantised values: the node before has done it, or it is a requantisation. */
static ac_status skip_floats(const pass *self, const ac_node *node, bool *is_done)
{
    ac_tensor *twin = twin_of(self, node->inputs[0]), *dst = node->outputs[0];
    *is_done = twin == dst;
    if (!twin || *is_done || !ac_quantization_params_of(twin).type || twin->storage->constant)
        return AC_OK;
    if (!ac_same_quantization_params(ac_quantization_params_of(twin),
                                     ac_quantization_params_of(dst)))
        return attempt(self, node->op, AC_TENSORS(twin), AC_TENSORS(dst), node->params, is_done);
    return attempt(self, &ac_op_reshape, AC_TENSORS(twin), AC_TENSORS(dst),
                   &(ac_reshape_params){ac_tensor_info_shape(&dst->info)}, is_done);
}

/* Under one scale, integers are in the order of their values. */
static ac_status order_integers(const pass *self, const ac_node *node, bool *is_done)
{
    ac_tensor *twin = twin_of(self, node->inputs[0]);
    if (!twin || !ac_is_f32(node->inputs[0]) || !ac_quantization_params_of(twin).type)
        return AC_OK;
    return attempt(self, node->op, AC_TENSORS(twin), AC_TENSORS(node->outputs[0]), node->params,
                   is_done);
}

static ac_status convert_node(const pass *self, ac_node *node)
{
    bool is_done = false;
    if (node->op == &ac_op_quantization) {
        AC_TRY(skip_floats(self, node, &is_done));
    } else if (node->op == &ac_op_arg_min_max) {
        AC_TRY(order_integers(self, node, &is_done));
    } else if (is_candidate(self, node)) {
        ac_context *context = self->recording->context;
        ac_tensor **operands = ac_context_new(
            context, ((size_t)node->input_count + node->output_count) * sizeof(ac_tensor *));
        ac_status status =
            operands ? compute_on_integers(self, node, operands, &is_done) : AC_ERROR_OUT_OF_MEMORY;
        ac_context_delete(context, operands);
        AC_TRY(status);
    }
    if (!is_done)
        return ac_move_to_end(self->recording, node);
    ac_recording_remove(self->recording, node);
    return AC_OK;
}

/* With symmetric quantisation, a model keeps each ReLU between two quantisations of its own. */
static void merge_clamp(ac_recording *recording, ac_node *node)
{
    float low, high;
    if (!ac_node_is(node, &ac_op_activation) || !ac_tensor_is_quantized(node->inputs[0]) ||
        !ac_is_private(recording, node->inputs[0]) || !ac_keeps_info(node, node->inputs[0]) ||
        !ac_same_quantization_params(ac_quantization_params_of(node->inputs[0]),
                                     ac_quantization_params_of(node->outputs[0])) ||
        !ac_activation_bounds(*(const ac_activation *)node->params, &low, &high) || low > high)
        return;
    ac_node *producer = ac_value_in(recording, node->inputs[0])->producer;
    ac_activation *own = producer ? ac_activation_of(producer) : NULL;
    if (own && own->kind == AC_ACTIVATION_NONE && producer->output_count == 1 &&
        ac_value_in(recording, node->outputs[0]))
        ac_absorb(recording, producer, node, node->params);
}

static ac_status convert_nodes(ac_recording *recording, const ac_pass_options *options)
{
    size_t bytes = ((size_t)recording->values.count + 1) * sizeof(ac_demand);
    pass self = {options, recording, ac_context_new(recording->context, bytes)};
    if (!self.demands)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_remove_dead_nodes(recording);
    ac_find_demands(recording, options, self.demands);
    ac_status status = AC_OK;
    AC_FOR_EACH_NODE (node, recording)
        status = status == AC_OK ? convert_node(&self, node) : status;
    ac_context_delete(recording->context, self.demands);
    return status;
}

static bool has_quantized_values(const ac_recording *recording)
{
    for (int i = 0; i < recording->values.count; i++)
        if (ac_tensor_is_quantized(ac_value_at(recording, i)->tensor))
            return true;
    return false;
}

ac_status ac_convert_to_integers(ac_recording *recording, const ac_pass_options *options)
{
    if (!ac_quantizes(options) && !has_quantized_values(recording))
        return AC_OK;
    AC_TRY(convert_nodes(recording, options));
    ac_remove_dead_nodes(recording);
    for (int place = 0; place < recording->nodes.count; place++) {
        merge_clamp(recording, ac_node_at(recording, place));
        /* Quantisations kept these patterns apart. */
        if (ac_node_at(recording, place))
            AC_TRY(ac_try_rewrite(ac_rewrite_padding, recording, ac_node_at(recording, place)));
        if (ac_node_at(recording, place))
            AC_TRY(ac_try_rewrite(ac_rewrite_reshape, recording, ac_node_at(recording, place)));
    }
    ac_remove_dead_nodes(recording);
    return AC_OK;
}
