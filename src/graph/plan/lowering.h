/* What an expander works with. It records functions with ac_record(). It is called again when
 * its inputs change, which is cheap as long as it then makes the same calls on the same tensors. */
#pragma once

#include "graph/recording/recording.h"

typedef struct ac_lowering ac_lowering;

/* That of the stage that is being planned. */
ac_recording *ac_lowering_recording(const ac_lowering *lowering);

/* The number of the graph's node that is being expanded. */
int ac_lowering_place(const ac_lowering *lowering);

/* A tensor for a function to write; NULL `info` lets it infer one. The plan owns it. */
ac_status ac_lowering_tensor(ac_lowering *lowering, const ac_tensor_info *info, ac_tensor **tensor);

/* A constant of dense values, which are copied. */
ac_status ac_lowering_constant(ac_lowering *lowering, const ac_tensor_info *info,
                               const void *values, ac_tensor **tensor);

/* As ac_tensor_read(), for values that decide shapes or parameters. Unless the tensor is constant,
 * the expander is called again whenever they change. This also fails if they are not known yet:
 * pass the status on, and the expander is called again when they are. It cannot wait for what it
 * records itself, so an operator whose output size depends on data takes two nodes. */
ac_status ac_lowering_read(ac_lowering *lowering, ac_tensor *tensor, void *values, size_t bytes);

/* Whether to record even a view of this tensor that changes nothing. That spares a detector's tail
 * another plan each time that a list happens to be full. */
bool ac_lowering_keeps_views(const ac_lowering *lowering, const ac_tensor *tensor);
