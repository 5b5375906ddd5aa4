/* Several convolutions in a row, and perhaps a pooling, as one function. Only graphs make it,
 * where the tensors between those layers would not stay in the cache. */
#pragma once

#include <arm_compute/functions/pooling.h>
#include <arm_compute/functions/quantization.h>

#include "ops/neural/convolution/convolution.h"

enum { AC_CHAIN_MOST_CONVOLUTIONS = 6 };

/* The inputs are src, and then these for each convolution: weights, bias and residual. */
enum { AC_CHAIN_INPUTS_EACH = AC_RESIDUAL };

typedef struct ac_chain_params {
    ac_convolution_params layers[AC_CHAIN_MOST_CONVOLUTIONS];
    ac_quantization_params outputs[AC_CHAIN_MOST_CONVOLUTIONS]; /* of quantised layers */
    bool pools;
    ac_pooling_params pooling;
} ac_chain_params;

/* One layer, as a call of its own. */
typedef struct ac_chain_link {
    ac_call call;
    ac_operand inputs[AC_RESIDUAL + 1], dst;
} ac_chain_link;

int ac_chain_length(const ac_call *chain);

/* Fills in a link, with the chain's operands where it has them. It has no state yet. */
void ac_chain_link_at(const ac_call *chain, int index, const ac_operand *src, ac_chain_link *link);

/* The same, and infers its output, which is dense. */
ac_status ac_chain_infer_link(const ac_call *chain, int index, const ac_operand *src,
                              ac_chain_link *link);

extern const ac_operator ac_op_convolution_chain;
extern const ac_implementation ac_chain_f16_cpu, ac_chain_of_any_strides_cpu, ac_chain_cpu,
    ac_chain_int8_cpu;
