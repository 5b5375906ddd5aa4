/* What the converters of attention and of rotary embeddings share, in both domains. */
#pragma once

#include "import/compose.h"
#include "import/onnx/node.h"
#include "ops/neural/attention/attention.h"

/* [batch, length, heads x size] as [batch, heads, length, size], which a rank of 4 is already. */
ac_tensor *ac_onnx_by_head(ac_import_node *node, ac_tensor *tensor, int heads);

/* Records attention on its AC_ATTENTION_INPUTS, of which any may be NULL. `presents` gets all the
 * keys and all the values, unless it is NULL. A result that is transposed gets its heads joined. */
ac_tensor *ac_onnx_attend(ac_import_node *node, ac_tensor *const *inputs,
                          const ac_attention_params *params, ac_tensor **presents);

/* The same, for a node whose outputs 1 and 2 are the presents, if it has them. */
ac_tensor *ac_onnx_attend_with_presents(ac_import_node *node, ac_tensor *const *inputs,
                                        const ac_attention_params *params);

/* A mask or a bias whose last axis goes on to this many keys, and hides those that it lacked. */
ac_tensor *ac_onnx_hide_other_keys(ac_import_node *node, ac_tensor *mask, int64_t keys);

/* Turns [batch, heads, length, size] or [batch, length, heads x size]. The cosines and the sines
 * are [batch, length, pairs], or with `positions` tables of [any, pairs]. */
ac_tensor *ac_onnx_rotate(ac_import_node *node, ac_tensor *src, int heads, ac_tensor *const *angles,
                          ac_tensor *positions, ac_rotary_embedding_params params);
