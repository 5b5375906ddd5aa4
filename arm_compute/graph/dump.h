/** @file
 * Shows a graph's plan: its functions after fusion, as far as they are planned. Prepare, summarise
 * or run the graph first. Names are escaped for the place where they appear. */
#pragma once

#include <arm_compute/core/print.h>
#include <arm_compute/graph/graph.h>

AC_BEGIN_DECLARATIONS

/** A row for each function: layer, function, implementation, MFLOP, first output and parameters. */
AC_API size_t ac_print_graph(ac_output output, const ac_graph *graph);

/** The same as a Graphviz digraph, without the constants. */
AC_API size_t ac_print_graph_dot(ac_output output, const ac_graph *graph);

/** The graph's tensors that the plan really computes, in order. Making them outputs undoes no
 * fusion. Returns how many there are, and stores the first @p capacity. */
AC_API int ac_graph_checkpoints(const ac_graph *graph, ac_tensor **tensors, int capacity);

AC_END_DECLARATIONS
