/* Pieces of memory that are taken one after another and given back one by one, as weights are.
 * Neighbours share huge pages, whose first touch costs a fraction of that of small ones, and yet
 * each piece returns to the system on its own. */
#pragma once

#include <stddef.h>

typedef struct ac_page_range {
    char *start;
    size_t bytes;
} ac_page_range;

typedef struct ac_pages {
    size_t expected; /* roughly the bytes of all the pieces */
    ac_page_range fresh;
    ac_page_range used[8]; /* which cost neither a fault nor more memory, and so go first */
} ac_pages;

/* NULL if the piece or the whole is too small to gain, or if there is no room. */
void *ac_pages_take(ac_pages *pages, size_t bytes);

/* The piece may come from any ac_pages. munmap() gives one straight to the system. */
void ac_pages_give_back(ac_pages *pages, void *piece, size_t bytes);

/* Returns to the system all that is not taken. */
void ac_pages_finish(ac_pages *pages);
