/* Fits a prepared stage to new shapes or guards, without the passes, and without touching what has
 * not changed.
 *
 * The plan has a clock, which ticks whenever an end or a guard changes, and a tensor is stamped
 * with the time of its last change. Refitting has three steps:
 *
 * 1. Each node that reads something new is replayed (recording/trace.h). That gives the values
 * their sizes, and the nodes that the passes left their parameters.
 * 2. Each function with a newer tensor is configured again, and finds its weights in the cache. It
 *    must infer the sizes that the replay gave.
 * 3. The arena is laid out again, unless everything still fits in its place.
 *
 * A step of a decoder changes only the length of its caches, and most nodes that see this are the
 * ones that spell out attention. Once a refit has shown that such a pattern holds at a second
 * length, they are skipped for as long as the queries keep their shape. */
#pragma once

#include "graph/plan/plan.h"

/* After the passes: finds the nodes that a step of a decoder can skip. */
void ac_stage_find_skippable(ac_stage *stage);

/* After any failure the stage can only be dropped. */
ac_status ac_stage_refit(ac_stage *stage);
