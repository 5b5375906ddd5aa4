#include "runtime/storage.h"

#include "runtime/origin.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

ac_storage *ac_storage_create(ac_context *context, size_t bytes)
{
    ac_storage *storage = ac_context_new(context, sizeof *storage);
    if (storage) {
        storage->context = ac_context_retain(context);
        storage->bytes = bytes;
    }
    return storage;
}

ac_storage *ac_storage_retain(ac_storage *storage)
{
    ac_reference_add(&storage->references);
    return storage;
}

void ac_storage_release(ac_storage *storage)
{
    if (!storage || !ac_reference_drop(&storage->references))
        return;
    ac_context *context = storage->context;
    if (storage->mapped)
        context->backend->unmap(context, storage->memory.buffer, storage->mapped);
    if (storage->memory.arena)
        ac_storage_release(storage->memory.arena);
    else if (!storage->memory.wrapped)
        ac_storage_free(storage);
    if (storage->origin)
        storage->origin->destroy(storage->origin, context);
    ac_context_delete_holder(context, storage, sizeof *storage);
}

void ac_storage_replace(ac_storage **place, ac_storage *storage)
{
    ac_storage_retain(storage);
    ac_storage_release(*place);
    *place = storage;
}

void ac_storage_free(ac_storage *storage)
{
    if (storage->memory.is_paged)
        munmap(storage->memory.buffer, storage->bytes);
    else if (storage->memory.spare_bytes)
        ac_context_recycle(storage->context, storage->memory.buffer, storage->memory.spare_bytes);
    else if (storage->memory.buffer)
        storage->context->backend->release(storage->context, storage->memory.buffer);
    storage->memory.buffer = NULL;
    storage->memory.is_paged = false;
    storage->memory.spare_bytes = 0;
}

void ac_storage_lock(ac_storage *storage)
{
    while (atomic_exchange(&storage->is_locked, true))
        sched_yield();
}

void ac_storage_unlock(ac_storage *storage)
{
    storage->is_locked = false;
}

__attribute__((cold)) static ac_status make_values(ac_storage *storage)
{
    ac_storage *blank = ac_storage_create(storage->context, storage->bytes);
    if (!blank)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status = storage->origin->make(storage->origin, blank);
    if (status == AC_OK) {
        storage->memory.buffer = blank->memory.buffer;
        storage->memory.is_paged = blank->memory.is_paged;
        blank->memory = (struct ac_storage_memory){0};
    }
    ac_storage_free(blank);
    ac_storage_release(blank);
    return status;
}

static ac_status allocate_locked(ac_storage *storage, bool zeroed)
{
    if (storage->memory.buffer || storage->memory.wrapped)
        return AC_OK;
    if (storage->origin)
        return make_values(storage);
    ac_context *context = storage->context;
    size_t bytes = storage->bytes ? storage->bytes : 1;
    if (!ac_context_is_device(context))
        storage->memory.spare_bytes = ac_spare_buffer_size(bytes);
    if (!storage->memory.spare_bytes)
        return context->backend->allocate(context, bytes, zeroed, &storage->memory.buffer);
    AC_TRY(context->backend->allocate(context, storage->memory.spare_bytes, false,
                                      &storage->memory.buffer));
    memset(storage->memory.buffer, 0, zeroed ? bytes : 0);
    return AC_OK;
}

ac_status ac_storage_allocate(ac_storage *storage, bool zeroed)
{
    ac_storage_lock(storage);
    ac_status status = allocate_locked(storage, zeroed);
    ac_storage_unlock(storage);
    return status;
}

void ac_storage_place(ac_storage *storage, ac_storage *arena, size_t offset)
{
    ac_storage *old = storage->memory.arena;
    storage->memory.arena = arena ? ac_storage_retain(arena) : NULL;
    storage->memory.buffer = arena ? arena->memory.buffer : NULL;
    storage->memory.offset = offset;
    ac_storage_release(old);
}

static bool needs_driver(const ac_storage *storage)
{
    return !ac_storage_on_host(storage) && storage->bytes > 0;
}

static ac_status map_locked(ac_storage *storage, bool writes, void **host)
{
    AC_TRY(allocate_locked(storage, true));
    ac_context *context = storage->context;
    if (needs_driver(storage) && !storage->mapped) {
        storage->is_read_only = storage->constant && !writes;
        AC_TRY(context->backend->map(context, ac_storage_address(storage, 0), storage->bytes,
                                     storage->is_read_only ? AC_MAP_READ : AC_MAP_UPDATE,
                                     &storage->mapped));
    } else if (writes && storage->is_read_only) {
        return AC_INVALID("the constant is mapped for reading");
    }
    storage->maps++;
    *host = needs_driver(storage) ? storage->mapped
                                  : ac_advance(storage->memory.buffer, storage->memory.offset);
    return AC_OK;
}

ac_status ac_storage_map(ac_storage *storage, bool writes, void **host)
{
    ac_storage_lock(storage);
    ac_status status = map_locked(storage, writes, host);
    ac_storage_unlock(storage);
    return status;
}

ac_status ac_storage_unmap(ac_storage *storage)
{
    ac_context *context = storage->context;
    ac_status status = AC_OK;
    ac_storage_lock(storage);
    if (storage->maps == 0) {
        status = AC_INVALID("the tensor is not mapped");
    } else if (--storage->maps == 0 && needs_driver(storage)) {
        status = context->backend->unmap(context, storage->memory.buffer, storage->mapped);
        storage->mapped = NULL;
    }
    ac_storage_unlock(storage);
    return status;
}

ac_address ac_storage_address(const ac_storage *storage, size_t offset)
{
    offset += storage->memory.offset;
    if (ac_storage_on_host(storage))
        return (ac_address){.data = ac_advance(storage->memory.buffer, offset)};
    return (ac_address){.buffer = storage->memory.buffer, .offset = offset};
}

ac_status ac_transfer(ac_context *context, const ac_operand *host, const ac_operand *device,
                      bool to_device)
{
    size_t span = ac_info_span(&device->info);
    bool has_gaps = span != ac_tensor_info_dense_size(&device->info);
    ac_map_use use = !to_device ? AC_MAP_READ : has_gaps ? AC_MAP_UPDATE : AC_MAP_REPLACE;
    void *mapped;
    AC_TRY(context->backend->map(context, device->at, span, use, &mapped));
    ac_operand near = {.present = true, .info = device->info, .at.data = mapped};
    ac_call call = {.context = context->host};
    context->host->backend->copy(&call, to_device ? &near : host, to_device ? host : &near);
    return context->backend->unmap(context, device->at.buffer, mapped);
}
