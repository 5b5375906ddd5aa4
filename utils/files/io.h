/* Whole files in, and files out that appear only once they are complete. */
#pragma once

#include <arm_compute/core/limits.h>
#include <arm_compute/utils/file.h>

#include <stdio.h>

typedef struct ac_input {
    const uint8_t *data;
    size_t size;
    void *mapping;
} ac_input;

/* Takes `memory` if it has data, and maps the path if not. Either may have `limit` bytes. */
ac_status ac_input_open(const char *path, const ac_bytes *memory, uint64_t limit, ac_input *input);
void ac_input_close(ac_input *input);

/* Fails with what the file is, and what was `wanted`. */
ac_status ac_input_refuse(const ac_input *input, const char *wanted);

/* Puts the path before the message of a failure. */
ac_status ac_name_file(const char *path, ac_status status);

/* Calls `writer`, which may leave it to this function to notice the stream's errors. */
ac_status ac_write_file(const char *path, ac_status (*writer)(FILE *stream, const void *contents),
                        const void *contents);
