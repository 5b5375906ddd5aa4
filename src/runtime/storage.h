/* The memory behind tensors, scratch space and packed weights. Views share one storage, so they
 * follow when its memory is allocated, rebound or swapped. */
#pragma once

#include "runtime/context.h"

typedef struct ac_storage {
    ac_references references;
    ac_context *context;
    size_t bytes;

    struct ac_storage_memory {
        void *buffer;             /* NULL until allocated; the caller's address if wrapped */
        size_t offset;            /* into the buffer */
        bool wrapped;             /* host memory of the caller's, under any target */
        bool borrowed;            /* a device buffer of the caller's */
        struct ac_storage *arena; /* owns the buffer, if this is part of a memory group */
    } memory;

    bool constant;
    atomic_bool frozen; /* constant, and already used */
    atomic_int maps;
    void *mapped;
    bool is_read_only;      /* the map is; kernels may then read the memory too */
    atomic_bool is_mapping; /* threads that share weights may map them at the same time */
} ac_storage;

/* Without memory yet. NULL, with a message, if the object cannot be allocated. */
ac_storage *ac_storage_create(ac_context *context, size_t bytes);
ac_storage *ac_storage_retain(ac_storage *storage);
void ac_storage_release(ac_storage *storage);

/* Does nothing if there is memory already. */
ac_status ac_storage_allocate(ac_storage *storage, bool zeroed);

/* Gives a storage a part of another, allocated one. */
void ac_storage_place(ac_storage *storage, ac_storage *arena, size_t offset);

static inline bool ac_storage_on_host(const ac_storage *storage)
{
    return storage->memory.wrapped || !ac_context_is_device(storage->context);
}

/* Allocates if need be. Maps nest, and cost nothing for memory on the host. */
ac_status ac_storage_map(ac_storage *storage, bool writes, void **host);
ac_status ac_storage_unmap(ac_storage *storage);

/* Where the storage's own target finds a byte of it. */
ac_address ac_storage_address(const ac_storage *storage, size_t offset);

/* Copies elements, of which there are some, between the host and a device's unmapped memory. */
ac_status ac_transfer(ac_context *context, const ac_operand *host, const ac_operand *device,
                      bool to_device);
