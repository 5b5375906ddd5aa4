#pragma once

#include <arm_compute/runtime/memory_group.h>

/* Places everything, and gives the size that ac_memory_group_allocate() will allocate. */
ac_status ac_memory_group_plan(ac_memory_group *group, size_t *bytes);
