/* Places blocks of memory with known lifetimes in one arena. */
#pragma once

#include <stddef.h>

typedef struct ac_arena_block {
    void *owner; /* the caller's; planning reorders the blocks */
    size_t bytes;
    int first_use, last_use; /* inclusive */
    size_t offset;           /* the result, aligned */
} ac_arena_block;

/* Gives blocks whose lifetimes meet offsets that do not, and returns the arena's size. */
size_t ac_plan_blocks(ac_arena_block *blocks, int count);
