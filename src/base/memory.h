/* Host memory, through a context's allocator. A failure returns NULL and sets the message. */
#pragma once

#include <arm_compute/core/allocator.h>

/* A cache line, and the widest vector. */
enum { AC_ALIGNMENT = 64 };

void *ac_allocate(const ac_allocator *allocator, size_t bytes);
void *ac_allocate_zeroed(const ac_allocator *allocator, size_t bytes);
void ac_release(const ac_allocator *allocator, void *memory);

/* Appends an aligned part to a block of `*total` bytes, and returns the part's offset. */
size_t ac_reserve(size_t *total, size_t bytes);

/* A growing array. Zero is empty. */
typedef struct ac_vector {
    void *items;
    int count, capacity;
} ac_vector;

/* Appends a zeroed item and returns it. The other items may move. */
void *ac_vector_append(const ac_allocator *allocator, ac_vector *vector, size_t item_size);

static inline void *ac_pointer_at(const ac_vector *pointers, int index)
{
    return ((void **)pointers->items)[index];
}
