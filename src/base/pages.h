/* Pieces of memory that are taken one after another and given back one by one, as weights are.
 * Neighbours share huge pages, whose first touch costs a fraction of that of small ones, and yet
 * each piece returns to the system on its own. */
#pragma once

#include <stddef.h>

typedef struct ac_pages {
    size_t expected; /* roughly the bytes of all the pieces */
    char *next, *end;
} ac_pages;

/* NULL if the piece or the whole is too small to gain, or if there is no room. */
void *ac_pages_take(ac_pages *pages, size_t bytes);
void ac_pages_give_back(void *piece, size_t bytes);

/* Gives back what was not taken. */
void ac_pages_finish(ac_pages *pages);
