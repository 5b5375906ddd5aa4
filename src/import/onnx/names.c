#include "import/onnx/names.h"

#include "base/hash.h"

#include <string.h>

ac_status ac_names_create(ac_context *context, size_t count, ac_names *names)
{
    size_t capacity = 2 * count + 1;
    *names = (ac_names){context,
                        ac_context_new(context, ac_size_multiply(capacity, sizeof *names->slots)),
                        capacity, NULL};
    return names->slots ? AC_OK : AC_ERROR_OUT_OF_MEMORY;
}

void ac_names_destroy(ac_names *names)
{
    for (size_t i = 0; names->slots && i < names->capacity; i++)
        ac_tensor_release(names->slots[i].tensor);
    if (names->slots)
        ac_context_delete(names->context, names->slots);
}

static struct ac_named *slot_of(const ac_names *names, ac_span name)
{
    uint64_t hash = ac_hash(AC_HASH_START, name.data, name.size);
    for (size_t i = hash % names->capacity;; i = (i + 1) % names->capacity) {
        struct ac_named *slot = &names->slots[i];
        if (!slot->tensor ||
            (slot->name.size == name.size && memcmp(slot->name.data, name.data, name.size) == 0))
            return slot;
    }
}

ac_tensor *ac_names_find(const ac_names *names, ac_span name)
{
    ac_tensor *tensor = slot_of(names, name)->tensor;
    return tensor || !names->outer ? tensor : ac_names_find(names->outer, name);
}

ac_status ac_names_get(const ac_names *names, ac_span name, ac_tensor **tensor)
{
    *tensor = ac_names_find(names, name);
    return *tensor ? AC_OK
                   : AC_INVALID("'%.*s' is used before any node writes it", AC_SPAN_TEXT(name));
}

ac_status ac_names_add(ac_names *names, ac_span name, ac_tensor *tensor)
{
    struct ac_named *slot = slot_of(names, name);
    if (slot->tensor || name.size == 0)
        return AC_INVALID("the name '%.*s' is empty or given twice", AC_SPAN_TEXT(name));
    *slot = (struct ac_named){name, ac_tensor_retain(tensor)};
    return AC_OK;
}
