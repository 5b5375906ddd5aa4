/* A memory group as a graph uses it: in an arena of the graph's, and again for each shape. */
#pragma once

#include <arm_compute/runtime/memory_group.h>

#include "runtime/storage.h"

/* Empties the group, and takes back its members' memory. */
void ac_memory_group_clear(ac_memory_group *group);

/* As ac_memory_group_add_function(), for a function that may be prepared. */
ac_status ac_memory_group_append(ac_memory_group *group, ac_function *function);

/* Gives each member an offset, and says how large an arena that takes. The rest come after this. */
ac_status ac_memory_group_plan(ac_memory_group *group, size_t *bytes);

void ac_memory_group_place(const ac_memory_group *group, ac_storage *arena);

bool ac_memory_group_holds(const ac_memory_group *group, ac_storage *storage);

/* Exchanges a function for one of the same members. False if the offsets no longer hold, since the
 * new one cannot write over an input as the old one did. */
bool ac_memory_group_replace(ac_memory_group *group, int step, ac_function *function);
