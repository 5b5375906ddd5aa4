/* A whole file, mapped for reading. */
#pragma once

#include <arm_compute/core/status.h>

#include <stddef.h>
#include <stdint.h>

typedef struct ac_span {
    const uint8_t *data;
    size_t size;
} ac_span;

/* The message gives the cause, and leaves naming the file to the caller. */
ac_status ac_file_map(const char *path, ac_span *contents);
void ac_file_unmap(ac_span contents);
