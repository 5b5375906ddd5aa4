/* What an expander works with. It records functions with ordinary configure calls. */
#pragma once

#include "graph/recording/recording.h"

typedef struct ac_lowering ac_lowering;

ac_context *ac_lowering_context(const ac_lowering *lowering);

/* A tensor for a function to write; NULL `info` lets it infer one. The plan owns it. */
ac_status ac_lowering_tensor(ac_lowering *lowering, const ac_tensor_info *info, ac_tensor **tensor);

/* A constant of dense values, which are copied. */
ac_status ac_lowering_constant(ac_lowering *lowering, const ac_tensor_info *info,
                               const void *values, ac_tensor **tensor);

/* A constant's memory under another info. */
ac_status ac_lowering_view(ac_lowering *lowering, ac_tensor *constant, const ac_tensor_info *info,
                           ac_tensor **tensor);

/* The node that computes a tensor in this stage of the plan, or NULL. */
const ac_node *ac_lowering_producer(const ac_lowering *lowering, const ac_tensor *tensor);

/* The last argument of a configure call. */
ac_function **ac_lowering_node(ac_lowering *lowering);

/* As ac_tensor_read(), for values that decide shapes or parameters. Unless the tensor is constant,
 * the graph plans again whenever they change. This also fails if they are not known yet: pass the
 * status on, and the expander is called again when they are. It cannot wait for what it records
 * itself, so an operator whose output size depends on data takes two nodes. */
ac_status ac_lowering_read(ac_lowering *lowering, ac_tensor *tensor, void *values, size_t bytes);
