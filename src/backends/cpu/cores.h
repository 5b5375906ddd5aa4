/* Which cores a context's threads run on. */
#pragma once

#include "backends/cpu/topology.h"
#include "runtime/context.h"

typedef struct ac_core_choice {
    cpu_set_t cores;
    bool is_confined; /* to fewer cores than were allowed; otherwise no affinity is ever set */
    int threads;
    ac_caches caches; /* one core's share, and the smallest among them */
} ac_core_choice;

/* Narrows `allowed` as the `cores` option says; NULL is the default, which gives way to `threads`.
 * With 0 threads there is one for each core, within the quota. */
ac_status ac_cores_choose(const char *wanted, int threads, const ac_topology *topology,
                          cpu_set_t allowed, ac_core_choice *choice);
