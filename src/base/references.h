/* Reference counts, which let users destroy objects in any order. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* References beyond the creator's, so that a zeroed object starts with one. */
typedef atomic_int ac_references;

static inline void ac_reference_add(ac_references *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True if that was the last one. */
static inline bool ac_reference_drop(ac_references *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 0;
}
