/* A stage's functions, and their place in the arena that all stages share. */
#pragma once

#include "graph/plan/plan.h"

/* Makes a function of each node that the passes have left, and lays out the arena. */
ac_status ac_stage_create_functions(ac_stage *stage);

/* The same, for those with a tensor that has changed since the stage was fitted. */
ac_status ac_stage_update_functions(ac_stage *stage);

/* Gives the stage its memory. That may move the arena, which holds nothing between stages. */
ac_status ac_stage_take_arena(ac_stage *stage);
