/* Which of a graph's nodes read each of its values, so that no stage has to scan the whole graph.
 */
#pragma once

#include "graph/recording/recording.h"

/* One block, which is deleted as such. */
typedef struct ac_readers {
    int *places;  /* of the readers, value by value, each in order */
    bool *is_due; /* for each node: something that it reads has changed since it was expanded */
    int starts[]; /* of each value's part of `places`, and the end of the last */
} ac_readers;

/* NULL if memory runs out. */
ac_readers *ac_readers_create(const ac_recording *source);

/* -1 if it has none. */
int ac_last_reader(const ac_readers *readers, const ac_value *value);

void ac_make_readers_due(const ac_readers *readers, const ac_value *value);
