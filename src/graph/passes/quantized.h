/* What the passes on quantised graphs share. Every route, be it a model's own scales or
 * calibration, comes down to float nodes between a dequantisation and a quantisation. */
#pragma once

#include <arm_compute/functions/quantization.h>

#include "core/quantization.h"
#include "graph/passes/rewrite.h"

/* Whether the operator has implementations for quantised tensors, beyond moving their bytes. */
bool ac_has_integer_kernels(const ac_operator *op);

static inline bool ac_has_weights(const ac_node *node)
{
    return ac_operand_index(node->op->inputs, "weights") == AC_WEIGHTS &&
           ac_has_integer_kernels(node->op);
}

static inline bool ac_tensor_is_quantized(const ac_tensor *tensor)
{
    return tensor && ac_type_in(tensor->info.type, AC_QUANTIZED_TYPES);
}

/* These leave `result` NULL if the values cannot be quantised. */
ac_status ac_quantize_bias(ac_recording *recording, ac_tensor *bias, const ac_tensor *src,
                           ac_tensor *weights, ac_tensor **result);
ac_status ac_quantize_weights(ac_recording *recording, const ac_node *layer, const ac_tensor *src,
                              ac_tensor **result);
ac_status ac_quantize_constant(ac_recording *recording, ac_tensor *constant, ac_data_type type,
                               ac_tensor **result);

/* The scale and zero point that cover a range and zero. It has no type if the range is empty or not
 * finite. */
ac_quantization_params ac_quantization_between(ac_data_type type, float low, float high);

/* From the range that calibration has seen, or without a type. */
ac_quantization_params ac_calibrated_quantization(const ac_pass_options *options,
                                                  const ac_tensor *tensor);

/* Gives a node of its own to each residual and activation that an integer layer cannot take in. */
ac_status ac_separate_layers(ac_recording *recording);

/* Adds the nodes that widen the graph's ranges as it runs. */
ac_status ac_observe_values(ac_recording *recording, ac_pass_options *options,
                            const ac_recording *source);

/* What the readers of a float value make of it. */
typedef struct ac_demand {
    ac_quantization_params wanted; /* it may be computed quantised like this, if there is a type */
    ac_tensor *target;             /* the output of a node that quantises it so, or NULL */
    bool is_mixed;                 /* its readers disagree, or one needs the float values */
    bool feeds_weights;            /* a layer with weights comes after it */
} ac_demand;

/* Fills in one for each of the recording's values. They start as zeros. */
void ac_find_demands(const ac_recording *recording, const ac_pass_options *options,
                     ac_demand *demands);

/* Without a type unless the tensor is quantised, with one scale. */
ac_quantization_params ac_quantization_params_of(const ac_tensor *tensor);

static inline bool ac_same_quantization_params(ac_quantization_params a, ac_quantization_params b)
{
    return a.type == b.type && a.scale == b.scale && a.zero_point == b.zero_point;
}
