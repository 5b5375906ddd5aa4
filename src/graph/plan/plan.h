/* A plan: the functions that run a graph at the present shapes of its inputs. It is a series of
 * stages. Most have one; a new one starts wherever a shape depends on values that only a run can
 * give. */
#pragma once

#include <arm_compute/runtime/memory_group.h>

#include "graph/constants/cache.h"
#include "graph/passes/passes.h"
#include "graph/plan/caches.h"

typedef struct ac_plan {
    const ac_recording *source; /* the graph's nodes */
    ac_pass_options options;
    ac_vector stages; /* of ac_stage *, as far as they are made */
    ac_vector states; /* of ac_state * */
    ac_cache cache;

    /* Bytes that a stage may allocate to fold what expanders record, since a small file can ask
     * for any size. What does not fit is computed by each run. */
    size_t folding_limit;
} ac_plan;

/* Values that a stage was planned for. */
typedef struct ac_guard {
    ac_tensor *tensor;
    size_t bytes;
    char values[]; /* as they were, and room for what they are now */
} ac_guard;

typedef struct ac_stage {
    ac_recording recording;
    ac_plan *plan;
    int first_node, end_node; /* of the source's */
    ac_vector guards;         /* of ac_guard * */
    ac_vector functions;      /* of ac_function * */
    ac_memory_group *memory;
    bool is_prepared;
} ac_stage;

static inline ac_stage *ac_stage_at(const ac_plan *plan, int index)
{
    return ac_pointer_at(&plan->stages, index);
}

static inline bool ac_stage_is_last(const ac_stage *stage)
{
    return stage->end_node == stage->plan->source->nodes.count;
}

/* What stands for one of the graph's tensors, as far as this stage has been lowered: the tensor
 * itself, unless a node before the stage's end writes it. */
static inline ac_tensor *ac_stage_lowered(const ac_stage *stage, ac_tensor *tensor)
{
    const ac_value *value = ac_value_in(stage->plan->source, tensor);
    return value && value->producer && value->producer->place < stage->end_node ? value->lowered
                                                                                : tensor;
}

/* Plans the next stage. While the graph runs, the values from before that stage can be read. */
ac_status ac_plan_add_stage(ac_plan *plan, bool is_running);

/* Allocates a stage's memory and packs its weights, unless that is done. */
ac_status ac_plan_prepare_stage(ac_plan *plan, int index);

/* Runs the stages, and plans those that are missing, or whose guards no longer hold. */
ac_status ac_plan_run(ac_plan *plan);

/* Drops the stages from one on. What they folded and packed is kept for the next plan. */
void ac_plan_drop_stages(ac_plan *plan, int first);

/* One of the graph's inputs or outputs has another shape, or other memory. */
void ac_plan_note_change(ac_plan *plan, const ac_value *end);

/* Replays the source's nodes from stage->first_node, as far as it can. */
ac_status ac_stage_lower(ac_stage *stage, bool is_running);

/* Marks what outlives a lowered stage, and connects the graph's outputs. */
ac_status ac_stage_connect(ac_stage *stage);

/* After the passes: gives the caches that the stage appends to their place. */
ac_status ac_stage_place_caches(ac_stage *stage);
