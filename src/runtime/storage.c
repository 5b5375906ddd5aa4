#include "runtime/storage.h"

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

ac_status ac_storage_map(ac_storage *storage, void **host)
{
    AC_TRY(ac_storage_allocate(storage, true));
    ac_context *context = storage->context;
    if (needs_driver(storage) && !storage->mapped)
        AC_TRY(context->backend->map(context, storage->memory.buffer, storage->memory.offset,
                                     storage->bytes, &storage->mapped));
    storage->maps++;
    *host = needs_driver(storage) ? storage->mapped
                                  : ac_advance(storage->memory.buffer, storage->memory.offset);
    return AC_OK;
}

ac_status ac_storage_unmap(ac_storage *storage)
{
    if (storage->maps == 0)
        return AC_INVALID("the tensor is not mapped");
    if (--storage->maps > 0 || !needs_driver(storage))
        return AC_OK;
    void *mapped = storage->mapped;
    storage->mapped = NULL;
    return storage->context->backend->unmap(storage->context, storage->memory.buffer, mapped);
}

ac_address ac_storage_address(const ac_storage *storage, size_t offset)
{
    offset += storage->memory.offset;
    if (ac_storage_on_host(storage))
        return (ac_address){.data = ac_advance(storage->memory.buffer, offset)};
    return (ac_address){.buffer = storage->memory.buffer, .offset = offset};
}
