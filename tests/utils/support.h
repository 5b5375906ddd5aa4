/* Files that last until the test ends. */
#pragma once

#include "harness/contexts.h"
#include "harness/test.h"

#include <arm_compute/utils/utils.h>

/* In a block of exactly the file's size, so that a sanitizer sees any read beyond it. */
ac_bytes files_read(const char *path);
const char *files_write(const char *name, const void *data, size_t size);

#define TEXT_BYTES(text) ((ac_bytes){text, sizeof(text) - 1})
