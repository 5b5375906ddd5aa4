/* Which constants a plan keeps. What is only packed, or only folded, is shed layer by layer, so
 * that a graph holds its weights once. */
#pragma once

#include "graph/plan/plan.h"

ac_status ac_stage_prepare_functions(ac_stage *stage);

/* The constants that the stage reads as it runs, and those that later stages may ask for: a run
 * never goes back to a model's file. Some come more than once. */
ac_status ac_stage_visit_kept(const ac_stage *stage, ac_storage_visitor *visit, void *argument);

/* The constants that nodes read. Some come more than once. */
ac_status ac_recording_visit_constants(const ac_recording *recording, ac_storage_visitor *visit,
                                       void *argument);
