/* The host's side of depthwise_walk.cl. */
#pragma once

#include "ops/neural/window_cl.h"

typedef struct ac_cl_depthwise_walk {
    ac_window window;
    size_t value_bytes; /* of a weight */
    size_t padding_offset, panels_offset;
} ac_cl_depthwise_walk;

/* Reserves packed memory for a vector of padding and for the weights. Returns why it declines, or
 * NULL. */
const char *ac_cl_depthwise_plan(ac_call *call, ac_cl_depthwise_walk *walk);

/* Where a weight goes in packed memory. */
void *ac_cl_depthwise_weight(const ac_call *call, const ac_cl_depthwise_walk *walk, int64_t channel,
                             int64_t y, int64_t x);

/* The kernel's DEPTHWISE arguments, and its run with `lanes` channels to a work-item. */
void ac_cl_pass_depthwise(ac_cl_launch *launch, const ac_cl_depthwise_walk *walk);
ac_status ac_cl_run_depthwise(ac_cl_launch *launch, const ac_cl_depthwise_walk *walk, int lanes);
