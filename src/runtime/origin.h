/* Constants that can be made again: from a model's file, or from other constants. Such a storage
 * gets its values when it is allocated or mapped, and can shed them once they are packed. */
#pragma once

#include "base/pages.h"
#include "runtime/storage.h"

/* Smaller constants are not worth shedding. */
enum { AC_LEAST_SHED_BYTES = 4096 };

typedef struct ac_origin {
    /* Fills a storage of the same size, which has no memory yet. One thread calls it at a time. */
    ac_status (*make)(struct ac_origin *origin, ac_storage *blank);
    void (*destroy)(struct ac_origin *origin, ac_context *context);

    ac_storage **sources; /* the constants that `make` reads */
    int source_count;
    int ancestors; /* origins that it leads to, once for each way there */

    /* Either keeps the values, once they are made. A pin is for good. */
    atomic_int holds;
    atomic_bool is_pinned;
} ac_origin;

/* These take any storage. The first three go on to its sources, and theirs. */
void ac_storage_hold(ac_storage *storage);
void ac_storage_let_go(ac_storage *storage);
void ac_storage_shed(ac_storage *storage, ac_pages *pages); /* which may be NULL */
ac_status ac_storage_pin(ac_storage *storage);

/* As ac_storage_allocate(), without zeros, and from `pages` where they suit. */
ac_status ac_storage_allocate_weights(ac_storage *storage, ac_pages *pages);
