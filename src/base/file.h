/* Whole files. Messages give the cause, and leave naming the file to the caller. */
#pragma once

#include <arm_compute/core/status.h>

#include <stddef.h>
#include <stdint.h>

typedef struct ac_span {
    const uint8_t *data;
    size_t size;
} ac_span;

ac_status ac_file_check_size(uint64_t size, uint64_t limit);

/* Opens a regular file of at most `limit` bytes for reading. The caller closes it. */
struct stat;
ac_status ac_file_open(const char *path, uint64_t limit, int *descriptor, struct stat *facts);

ac_status ac_file_map_open(int descriptor, size_t size, ac_span *contents);
ac_status ac_file_map(const char *path, uint64_t limit, ac_span *contents);
void ac_file_unmap(ac_span contents);

/* Through a temporary file and a rename, so that readers see the old contents or the new. */
ac_status ac_file_replace(const char *path, ac_span contents);

/* Waits for other processes that locked the folder of this file. Where that cannot be done, it
 * locks nothing. */
int ac_folder_lock(const char *path);
void ac_folder_unlock(int lock);
