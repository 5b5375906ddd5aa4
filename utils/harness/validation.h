/* A list of images and their true classes: lines such as "val_00000001.JPEG 65". */
#pragma once

#include "utils/harness/example.h"

#include <limits.h>

typedef struct validation_image {
    const char *name; /* within its line */
    int name_length;
    long class_id;
} validation_image;

typedef struct validation {
    const char *file, *folder;
    bool has_range;
    long first, last; /* from 0, and both included */

    ac_labels *lines;
    validation_image *images; /* those in the range */
    long count;
} validation;

/* An option's `take` for "START,END"; its user is a validation. */
ac_status validation_take_range(void *user, const char *text);

/* Checks every line and file now, so that a long run does not fail near its end. */
ac_status validation_open(validation *list, int64_t classes);
void validation_close(validation *list);

ac_status validation_path(const validation *list, long index, char path[PATH_MAX]);

/* Redraws a bar on standard error, where the count has changed it. */
void validation_show_progress(const char *task, long done, long count);
