#include "runtime/origin.h"

static void add_holds(ac_storage *storage, int count)
{
    ac_origin *origin = storage->origin;
    if (!origin)
        return;
    origin->holds += count;
    for (int i = 0; i < origin->source_count; i++)
        add_holds(origin->sources[i], count);
}

void ac_storage_hold(ac_storage *storage)
{
    add_holds(storage, 1);
}

void ac_storage_let_go(ac_storage *storage)
{
    add_holds(storage, -1);
}

static void free_into(ac_storage *storage, ac_pages *pages)
{
    if (pages && storage->memory.is_paged) {
        ac_pages_give_back(pages, storage->memory.buffer, storage->bytes);
        storage->memory.buffer = NULL;
        storage->memory.is_paged = false;
    }
    ac_storage_free(storage);
}

void ac_storage_shed(ac_storage *storage, ac_pages *pages)
{
    ac_origin *origin = storage->origin;
    if (!origin)
        return;
    ac_storage_lock(storage);
    if (!origin->holds && !origin->is_pinned && !storage->maps)
        free_into(storage, pages);
    ac_storage_unlock(storage);
    for (int i = 0; i < origin->source_count; i++)
        ac_storage_shed(origin->sources[i], pages);
}

ac_status ac_storage_pin(ac_storage *storage)
{
    if (!storage->origin)
        return AC_OK;
    storage->origin->is_pinned = true;
    return ac_storage_allocate(storage, false);
}

ac_status ac_storage_allocate_weights(ac_storage *storage, ac_pages *pages)
{
    const ac_context *context = storage->context;
    if (!storage->memory.buffer && !ac_context_is_device(context) &&
        !context->options.allocator.allocate) {
        storage->memory.buffer = ac_pages_take(pages, storage->bytes);
        storage->memory.is_paged = storage->memory.buffer != NULL;
    }
    return ac_storage_allocate(storage, false);
}
