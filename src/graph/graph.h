#pragma once

#include <arm_compute/graph/graph.h>

#include "graph/recording.h"

/* Something that the parameters of expanders point into, such as a model's file. */
typedef struct ac_attachment {
    ac_references references;
    void (*destroy)(struct ac_attachment *attachment);
} ac_attachment;

struct ac_graph {
    ac_recording source;       /* first, so that a value leads here */
    ac_vector inputs, outputs; /* of ac_tensor * */
    ac_vector attachments;     /* of ac_attachment * */
    ac_function *no_function;  /* what configure calls write to */

    ac_vector stages; /* of ac_stage *: the plan, as far as it is made */
    ac_vector memos;  /* of ac_memo *: constants that outlast a plan */
};

/* Takes a reference of the graph's own. */
ac_status ac_graph_attach(ac_graph *graph, ac_attachment *attachment);
void ac_attachment_release(ac_attachment *attachment);

/* Appends a node with an expander; see ac_node. Its outputs get their infos from a plan. */
ac_status ac_graph_add_deferred(ac_graph *graph, const ac_node *node);

/* Makes the plan as far as no values are needed, and gives the graph's tensors their infos. */
ac_status ac_graph_plan(ac_graph *graph);

/* Drops the plan from a stage on. What it folded and packed is kept for the next one. */
void ac_graph_drop_stages(ac_graph *graph, int first);
