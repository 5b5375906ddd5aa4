/* Freed blocks that wait for the next allocation of their size. A graph makes and drops the same
 * small objects for each new shape, and with these it soon stops asking its allocator for them.
 *
 * Spares serve one thread, from AC_USING_SPARES to the end of its block. Elsewhere, and for any
 * other allocator, the calls below fall through. */
#pragma once

#include "base/memory.h"

typedef struct ac_spares {
    const ac_allocator *allocator;
    size_t buffer_bytes; /* that every tensor up to this size gets, so that it can grow; or 0 */
    struct ac_spare_list {
        size_t bytes;
        void *first; /* each block starts with the address of the next */
    } lists[251];    /* a prime, as sizes are their own hashes */
} ac_spares;

ac_spares *ac_swap_spares(ac_spares *spares);
void ac_restore_spares(ac_spares *const *outer);

#define AC_USING_SPARES(spares)                                                                    \
    ac_spares *const outer_spares_ __attribute__((cleanup(ac_restore_spares), unused)) =           \
        ac_swap_spares(spares)

/* NULL if there is none. ac_allocate() asks this first. */
void *ac_take_spare(const ac_allocator *allocator, size_t bytes);

/* As ac_release(), for a block that was allocated with exactly these bytes. */
void ac_recycle(const ac_allocator *allocator, void *memory, size_t bytes);

/* The size to allocate for a tensor's memory if it is to be recycled, or else 0. */
size_t ac_spare_buffer_size(size_t bytes);

void ac_release_spares(ac_spares *spares);
