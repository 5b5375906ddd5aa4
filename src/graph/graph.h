#pragma once

#include <arm_compute/graph/graph.h>

#include "graph/recording/recording.h"

struct ac_graph {
    ac_recording source;       /* first, so that a value leads here */
    ac_vector inputs, outputs; /* of ac_tensor * */
    ac_function *no_function;  /* what configure calls write to */
    const char *stray_call;    /* the name of one that made a function, and so no node */

    unsigned disabled;      /* see ac_graph_disable() */
    ac_data_type precision; /* see ac_graph_set_precision() */
    ac_vector ranges;       /* what calibration has seen of each value */
    bool is_calibrating, is_calibrated;

    ac_vector stages; /* of ac_stage *: the plan, as far as it is made */
    ac_vector memos;  /* of ac_memo *: constants that outlast a plan */

    /* Bytes that a stage may allocate to fold what expanders record, since a small file can ask
     * for any size. What does not fit is computed by each run. */
    size_t folding_limit;
};

static inline bool ac_graph_is_quantized(const ac_graph *graph)
{
    return graph->precision == AC_TYPE_QASYMM8 || graph->precision == AC_TYPE_QASYMM8_SIGNED;
}

ac_status ac_graph_copy_ranges(ac_graph *clone, const ac_graph *graph);

/* How far a graph is built. Rolling back removes what was added since. */
typedef struct ac_graph_mark {
    int nodes, values, inputs, outputs;
} ac_graph_mark;

ac_graph_mark ac_graph_mark_of(const ac_graph *graph);
void ac_graph_roll_back(ac_graph *graph, ac_graph_mark mark);

bool ac_same_list(ac_list a, ac_list b);

/* See ac_graph_input_constraint(). */
bool ac_shape_fits(ac_list constraint, ac_list shape);

/* Appends a node with an expander; see ac_node. Its outputs get their infos from a plan. */
ac_status ac_graph_add_deferred(ac_graph *graph, const ac_node *node);

/* Refuses a graph whose inputs and outputs, as they are bound now, would give a wrong result. */
ac_status ac_graph_check_ends(const ac_graph *graph);

/* Gives one of the graph's tensors another info, and new memory of its own. */
ac_status ac_graph_renew_end(ac_value *end, const ac_tensor_info *info);

/* Whether reading the outputs is an error, since no run has finished them. */
void ac_graph_await_outputs(const ac_graph *graph, bool await);

/* NULL, with a message, for a tensor that is not the graph's. */
ac_value *ac_graph_value(const ac_graph *graph, const ac_tensor *tensor);

/* Makes the plan as far as no values are needed, and gives the graph's tensors their infos. */
ac_status ac_graph_plan(ac_graph *graph);

/* Drops the plan from a stage on. What it folded and packed is kept for the next one. */
void ac_graph_drop_stages(ac_graph *graph, int first);
