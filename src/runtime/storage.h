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
        size_t spare_bytes;       /* the buffer's size, if it is one to recycle */
        bool wrapped;             /* host memory of the caller's, under any target */
        bool borrowed;            /* a device buffer of the caller's */
        bool is_paged;            /* a piece of ac_pages */
        struct ac_storage *arena; /* owns the buffer, if this is part of a memory group */
    } memory;

    struct ac_origin *origin; /* of a constant that can be made again; see origin.h */
    bool constant;
    bool is_passing;    /* a constant that a graph made for one shape */
    atomic_bool frozen; /* constant, and already used */
    atomic_int maps;
    void *mapped;
    bool is_read_only;     /* the map is; kernels may then read the memory too */
    atomic_bool is_locked; /* threads that share weights may map, make or shed them at once */
} ac_storage;

/* Without memory yet. NULL, with a message, if the object cannot be allocated. */
ac_storage *ac_storage_create(ac_context *context, size_t bytes);
ac_storage *ac_storage_retain(ac_storage *storage);
void ac_storage_release(ac_storage *storage);

/* Points `*place`, which holds a reference, at another storage. */
void ac_storage_replace(ac_storage **place, ac_storage *storage);

/* Does nothing if there is memory already. A storage with an origin gets its values too. */
ac_status ac_storage_allocate(ac_storage *storage, bool zeroed);

/* Gives back memory that is the storage's own. */
void ac_storage_free(ac_storage *storage);

void ac_storage_lock(ac_storage *storage);
void ac_storage_unlock(ac_storage *storage);

/* Gives a storage a part of another, allocated one, or with NULL takes that back. */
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
