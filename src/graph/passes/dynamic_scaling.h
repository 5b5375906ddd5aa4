/* onnxruntime's dynamic quantisation spells out each layer like this:
 *
 *     bytes, scale, zero_point = DynamicQuantizeLinear(x)
 *     sums = MatMulInteger or ConvInteger(bytes, weights, zero_point, ...)
 *     y = Cast(sums) * (scale * weight_scales)
 */
#pragma once

#include "graph/passes/rewrite.h"

typedef struct ac_dynamic_scaling {
    const ac_node *quantizer; /* a dynamic_quantization */
    ac_tensor *sums;          /* S32 */
    ac_tensor *weight_scales; /* an F32 constant, of any shape */
} ac_dynamic_scaling;

/* Whether a node is the last multiplication. The caller checks where the sums come from. */
bool ac_find_dynamic_scaling(const ac_recording *recording, const ac_node *node,
                             ac_dynamic_scaling *found);
