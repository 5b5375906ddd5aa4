/* An allocator that counts, and fails on request. */
#pragma once

#include <arm_compute/runtime/context.h>

#include <stdatomic.h>
#include <stdlib.h>

typedef struct allocations {
    atomic_int made, live;
    atomic_size_t bytes; /* of all that were made */
    int failing;         /* the number of the one to refuse, from 1 */
} allocations;

static inline void *counted_allocate(void *user, size_t bytes, size_t alignment)
{
    allocations *counts = user;
    void *memory;
    if (++counts->made == counts->failing || posix_memalign(&memory, alignment, bytes) != 0)
        return NULL;
    counts->live++;
    counts->bytes += bytes;
    return memory;
}

static inline void counted_release(void *user, void *memory)
{
    ((allocations *)user)->live--;
    free(memory);
}

static inline ac_context_options counting_options(allocations *counts)
{
    return (ac_context_options){.threads = 2,
                                .allocator = {counted_allocate, counted_release, counts}};
}
