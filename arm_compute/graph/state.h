/** @file
 * State: inputs that a graph feeds with its own outputs, from one run to the next.
 *
 *     ac_graph_add_cache(graph, ac_graph_find(graph, "past"), ac_graph_find(graph, "present"), 2,
 * 512); ac_graph_run(graph); // "past" is now as long as "present"
 *
 * Both tensors stay among the graph's inputs and outputs. Reading the input saves a state, and
 * resizing and writing it restores one. Neither can be bound. A run that fails changes no state,
 * and ac_graph_calibrate() counts as a run. A clone has the same pairs, in their first state. */
#pragma once

#include <arm_compute/graph/graph.h>

AC_BEGIN_DECLARATIONS

/** After each run, @p input takes the shape and the values of @p output. It starts as zeros, in the
 * shape that it has now or is resized to. */
AC_API ac_status ac_graph_add_state(ac_graph *graph, ac_tensor *input, ac_tensor *output);

/** A state that starts empty on @p axis, which may count from the end, and grows there up to
 * @p capacity. Its other sizes are those that the input has now or is resized to. Where the output
 * is the input with more after it, as a decoder's keys and values are, a run writes only what is
 * new. A run that would exceed the capacity fails.
 *
 * Both tensors have the strides of the whole capacity. A run leaves the cache longer, so resize the
 * inputs that follow its length, such as a mask, before the next run, prepare or summary. */
AC_API ac_status ac_graph_add_cache(ac_graph *graph, ac_tensor *input, ac_tensor *output, int axis,
                                    int64_t capacity);

/** The length of the longest cache, or 0 if there is none. */
AC_API int64_t ac_graph_state_length(const ac_graph *graph);

/** Empties the caches, and gives other states their first values, a TFLite model's variables too.
 */
AC_API ac_status ac_graph_reset_state(ac_graph *graph);

/** Keeps the first @p length positions of each cache. It fails if they are shorter, or differ in
 * length. Other states stay as they are. */
AC_API ac_status ac_graph_truncate_state(ac_graph *graph, int64_t length);

/** Copies all the state of @p src to a graph of the same context with the same pairs, such as a
 * clone. Neither may be running. */
AC_API ac_status ac_graph_copy_state(ac_graph *dst, ac_graph *src);

AC_END_DECLARATIONS
