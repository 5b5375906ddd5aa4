/* The recording of a plan, in which a function of constants never becomes a node: it is folded. */
#pragma once

#include "graph/constants/cache.h"

/* Starts such a recording. */
ac_recording ac_folding_recording(ac_cache *cache, struct ac_trace *trace);

/* Runs a function of constants, which has one output. */
ac_status ac_fold_constants(ac_recording *recording, const ac_operator *op, ac_tensors inputs,
                            const void *params, ac_tensor **result);

/* The quantised constant that a folded one was dequantised from, reshaped and permuted as that has
 * been since; or NULL. With it, a layer can get back a model's own integers. */
static inline ac_tensor *ac_quantized_constant(const ac_tensor *tensor)
{
    return ac_value_of(tensor) ? ac_value_of(tensor)->quantized : NULL;
}

/* A view of a constant, which keeps its ac_quantized_constant(). */
ac_status ac_permute_constant(ac_recording *recording, ac_tensor *constant, const int *order,
                              ac_tensor **permuted);
