/* A cache is one buffer of its whole capacity, and its input is a view of the positions so far. If
 * a function appends to that input, its output is a longer view of the same buffer, so nothing is
 * copied. Any other output has memory of its own, and is copied back after the run. */
#pragma once

#include "graph/recording/recording.h"

typedef struct ac_state {
    ac_value *input, *output;
    ac_list first_shape;
    ac_tensor *first_values; /* a constant, or NULL for zeros */

    /* Of a cache. */
    ac_tensor *buffer; /* NULL for any other state */
    int axis;
    int64_t capacity;
    bool is_in_place; /* in the present plan */
} ac_state;

/* Refuses an info that the state's input cannot take. */
ac_status ac_state_check(const ac_state *state, const ac_tensor_info *info);

/* Makes one of the cache's two tensors a view of its first positions. */
ac_status ac_state_show_length(const ac_state *cache, ac_value *end, int64_t length);

/* Whether a node computes `output` by appending to the cache's input. */
bool ac_node_appends_to(const ac_node *node, const ac_tensor *output, const ac_state *cache);
