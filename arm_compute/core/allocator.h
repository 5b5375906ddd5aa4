/** @file
 * The application's own allocator, for a context's options. */
#pragma once

#include <stddef.h>

/** Host memory for tensors, packed weights and objects. Give both calls, or neither. */
typedef struct ac_allocator {
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    void (*release)(void *user, void *memory);
    void *user;
} ac_allocator;
