#include "runtime/storage.h"

#include <sched.h>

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
    else if (storage->memory.buffer && !storage->memory.wrapped)
        context->backend->release(context, storage->memory.buffer);
    ac_context_delete_holder(context, storage);
}

ac_status ac_storage_allocate(ac_storage *storage, bool zeroed)
{
    if (storage->memory.buffer || storage->memory.wrapped)
        return AC_OK;
    ac_context *context = storage->context;
    size_t bytes = storage->bytes ? storage->bytes : 1;
    return context->backend->allocate(context, bytes, zeroed, &storage->memory.buffer);
}

void ac_storage_place(ac_storage *storage, ac_storage *arena, size_t offset)
{
    storage->memory.arena = ac_storage_retain(arena);
    storage->memory.buffer = arena->memory.buffer;
    storage->memory.offset = offset;
}

static bool needs_driver(const ac_storage *storage)
{
    return !ac_storage_on_host(storage) && storage->bytes > 0;
}

static void lock_mapping(ac_storage *storage)
{
    while (atomic_exchange(&storage->is_mapping, true))
        sched_yield();
}

ac_status ac_storage_map(ac_storage *storage, bool writes, void **host)
{
    AC_TRY(ac_storage_allocate(storage, true));
    ac_context *context = storage->context;
    ac_status status = AC_OK;
    lock_mapping(storage);
    if (needs_driver(storage) && !storage->mapped) {
        storage->is_read_only = storage->constant && !writes;
        status = context->backend->map(context, ac_storage_address(storage, 0), storage->bytes,
                                       storage->is_read_only ? AC_MAP_READ : AC_MAP_UPDATE,
                                       &storage->mapped);
    } else if (writes && storage->is_read_only) {
        status = AC_INVALID("the constant is mapped for reading");
    }
    storage->maps += status == AC_OK;
    *host = needs_driver(storage) ? storage->mapped
                                  : ac_advance(storage->memory.buffer, storage->memory.offset);
    storage->is_mapping = false;
    return status;
}

ac_status ac_storage_unmap(ac_storage *storage)
{
    ac_context *context = storage->context;
    ac_status status = AC_OK;
    lock_mapping(storage);
    if (storage->maps == 0) {
        status = AC_INVALID("the tensor is not mapped");
    } else if (--storage->maps == 0 && needs_driver(storage)) {
        status = context->backend->unmap(context, storage->memory.buffer, storage->mapped);
        storage->mapped = NULL;
    }
    storage->is_mapping = false;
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
