/* Which constants a plan keeps. What is only packed, or only folded, is shed layer by layer, so
 * that a graph holds its weights once.
 *
 * The first run must not depend on a model's file, though it makes the later stages. So preparing
 * loads their weights too, and holds each node's until its stage takes them over. */
#pragma once

#include "graph/plan/plan.h"

ac_status ac_stage_prepare_functions(ac_stage *stage);

void ac_plan_let_go_of_weights(ac_plan *plan);

/* The constants that the stage reads as it runs, or has made for later ones. Some come more than
 * once. */
ac_status ac_stage_visit_kept(const ac_stage *stage, ac_storage_visitor *visit, void *argument);

/* The constants that the nodes from `first` up to `end` read. Some come more than once. */
ac_status ac_visit_constants(const ac_recording *recording, int first, int end,
                             ac_storage_visitor *visit, void *argument);
