/* What the rest of a graph needs of its state. plan/caches.h has how a cache grows in place. */
#pragma once

#include <arm_compute/graph/state.h>

#include "graph/graph.h"

/* A state that is not listed among the inputs and outputs, for a model's own variable. `read` is a
 * tensor with an info that no node writes; set its value's `is_input` before nodes read it.
 * `written` is what a node has written. `first` is a constant of its first values, or NULL for
 * zeros. */
ac_status ac_graph_add_variable(ac_graph *graph, ac_tensor *read, ac_tensor *written,
                                ac_tensor *first);

/* ac_graph_resize_input() for the input of a state. */
ac_status ac_state_resize(ac_graph *graph, ac_state *state, ac_list shape);

/* Ends a run: each state's input takes its output's values. */
ac_status ac_graph_advance_state(ac_graph *graph);

/* Gives a clone, which has all its values and nodes, the same pairs. */
ac_status ac_graph_clone_state(const ac_graph *graph, ac_graph *clone);

/* Keeps only the first states. */
void ac_graph_drop_states(ac_graph *graph, int first);
