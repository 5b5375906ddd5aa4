/* An open file that weights are read from, shared by the constants that came from it. */
#pragma once

#include "runtime/context.h"

#include <time.h>

typedef struct ac_weight_file {
    ac_references references;
    ac_context *context;
    int descriptor;
    size_t size; /* these two as they were when it was opened */
    struct timespec modified;
    char path[];
} ac_weight_file;

ac_status ac_weight_file_open(ac_context *context, const char *path, ac_weight_file **file);

/* Both take NULL. */
ac_weight_file *ac_weight_file_retain(ac_weight_file *file);
void ac_weight_file_release(ac_weight_file *file);

/* On the context's threads. */
ac_status ac_weight_file_read(const ac_weight_file *file, size_t offset, void *values, size_t size,
                              uint64_t *checksum);

bool ac_weight_file_has_changed(const ac_weight_file *file);
