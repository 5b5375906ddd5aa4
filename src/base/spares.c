#include "base/spares.h"

#include "base/common.h"

enum { PROBES = 8 };

static _Thread_local ac_spares *in_use;

ac_spares *ac_swap_spares(ac_spares *spares)
{
    ac_spares *outer = in_use;
    in_use = spares;
    return outer;
}

void ac_restore_spares(ac_spares *const *outer)
{
    in_use = *outer;
}

/* The list of this size, or else an empty one, or NULL. */
static struct ac_spare_list *find_list(const ac_allocator *allocator, size_t bytes)
{
    if (!in_use || in_use->allocator != allocator || bytes < sizeof(void *))
        return NULL;
    struct ac_spare_list *empty = NULL;
    for (size_t probe = 0; probe < PROBES; probe++) {
        struct ac_spare_list *list = &in_use->lists[(bytes + probe) % AC_COUNT(in_use->lists)];
        if (list->bytes == bytes)
            return list;
        if (!list->first && (!empty || (empty->bytes && !list->bytes)))
            empty = list;
    }
    return empty;
}

void *ac_take_spare(const ac_allocator *allocator, size_t bytes)
{
    struct ac_spare_list *list = find_list(allocator, bytes);
    void **block = list ? list->first : NULL;
    if (block)
        list->first = *block;
    return block;
}

void ac_recycle(const ac_allocator *allocator, void *memory, size_t bytes)
{
    struct ac_spare_list *list = memory ? find_list(allocator, bytes) : NULL;
    if (!list) {
        ac_release(allocator, memory);
        return;
    }
    *(void **)memory = list->first;
    *list = (struct ac_spare_list){bytes, memory};
}

size_t ac_spare_buffer_size(size_t bytes)
{
    return in_use && bytes <= in_use->buffer_bytes ? in_use->buffer_bytes : 0;
}

void ac_release_spares(ac_spares *spares)
{
    for (int i = 0; i < AC_COUNT(spares->lists); i++) {
        for (void **block; (block = spares->lists[i].first);) {
            spares->lists[i].first = *block;
            ac_release(spares->allocator, block);
        }
    }
}
