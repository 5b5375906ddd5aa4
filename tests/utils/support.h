/* Tensors and files that last until the test ends. */
#pragma once

#include "harness/test.h"

#include <arm_compute/utils/utils.h>

ac_context *files_context(void);
ac_tensor *files_keep(ac_tensor *tensor);
ac_tensor *files_tensor(ac_tensor_info info, const void *values); /* values may be NULL */
void *files_values(ac_tensor *tensor);

/* In a block of exactly the file's size, so that a sanitizer sees any read beyond it. */
ac_bytes files_read(const char *path);
const char *files_write(const char *name, const void *data, size_t size);

#define TEXT_BYTES(text) ((ac_bytes){text, sizeof(text) - 1})
