#include "base/memory.h"

#include "base/common.h"
#include "base/spares.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static void *system_allocate(size_t bytes)
{
    /* Huge pages make the first touch several times cheaper, and spare the TLB afterwards. */
    bool huge = bytes >= HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : AC_ALIGNMENT, bytes) != 0)
        return NULL;
    if (huge)
        madvise(memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

void *ac_allocate(const ac_allocator *allocator, size_t bytes)
{
    bytes += bytes == 0;
    void *memory = ac_take_spare(allocator, bytes);
    if (!memory && bytes <= PTRDIFF_MAX)
        memory = allocator->allocate ? allocator->allocate(allocator->user, bytes, AC_ALIGNMENT)
                                     : system_allocate(bytes);
    if (!memory)
        ac_fail(AC_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
    return memory;
}

void *ac_allocate_zeroed(const ac_allocator *allocator, size_t bytes)
{
    void *memory = ac_allocate(allocator, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void ac_release(const ac_allocator *allocator, void *memory)
{
    if (!allocator->release)
        free(memory);
    else if (memory)
        allocator->release(allocator->user, memory);
}

size_t ac_reserve(size_t *total, size_t bytes)
{
    size_t offset = ac_size_add(*total, -*total % AC_ALIGNMENT);
    *total = ac_size_add(offset, bytes);
    return offset;
}

void *ac_vector_append(const ac_allocator *allocator, ac_vector *vector, size_t item_size)
{
    if (vector->count == vector->capacity) {
        int capacity = vector->capacity ? 2 * vector->capacity : 8;
        void *items = ac_allocate(allocator, ac_size_multiply(capacity, item_size));
        if (!items)
            return NULL;
        if (vector->count)
            memcpy(items, vector->items, vector->count * item_size);
        ac_release(allocator, vector->items);
        vector->items = items;
        vector->capacity = capacity;
    }
    return memset(ac_advance(vector->items, vector->count++ * item_size), 0, item_size);
}
