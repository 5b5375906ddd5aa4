/* A plan is a series of stages. Most have one; a new one starts wherever a shape depends on values
 * that only a run can give. */
#pragma once

#include <arm_compute/runtime/memory_group.h>

#include "graph/graph.h"

/* Values that a stage was planned for. */
typedef struct ac_guard {
    ac_tensor *tensor;
    size_t bytes;
    char values[]; /* as they were, and room for what they are now */
} ac_guard;

typedef struct ac_stage {
    ac_recording recording; /* first, so that a value leads here */
    ac_graph *graph;
    int first_node, end_node; /* of the graph's */
    ac_vector guards;         /* of ac_guard * */
    ac_vector functions;      /* of ac_function * */
    ac_memory_group *memory;
    size_t *folding_budget; /* what is left of the limit, while an expander records */
    bool is_prepared;
} ac_stage;

static inline ac_stage *ac_stage_at(const ac_graph *graph, int index)
{
    return ac_pointer_at(&graph->stages, index);
}

/* The `record` of a stage, which folds functions of constants at once. */
ac_status ac_stage_record(ac_recorder *recorder, const ac_request *request, ac_function *function);

/* Replays the graph's nodes from stage->first_node, as far as it can. While the graph runs, the
 * values from before the stage can be read. */
ac_status ac_stage_lower(ac_stage *stage, bool is_running);

/* Marks what outlives a lowered stage, and connects the graph's outputs. */
ac_status ac_stage_connect(ac_stage *stage);

/* The passes, in src/graph/passes. */
void ac_remove_dead_nodes(ac_recording *recording); /* also counts each value's readers */
ac_status ac_rewrite_nodes(ac_recording *recording);
ac_status ac_fuse_nodes(ac_recording *recording);
ac_status ac_convert_to_integers(ac_stage *stage);
void ac_fuse_quantized_residuals(ac_recording *recording); /* on a CPU */
ac_status ac_choose_plain_sums(ac_recording *recording, bool everywhere);
ac_status ac_convert_to_half(ac_recording *recording);
ac_status ac_chain_nodes(ac_recording *recording);
ac_status ac_place_parts(ac_recording *recording); /* last: it hides who writes a tensor */
