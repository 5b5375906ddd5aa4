#include "backends/opencl/store.h"

#include <arm_compute/core/limits.h>

#include "base/hash.h"
#include "runtime/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1, MAGIC_BYTES = 8 };

/* Both are stored as they lie: every supported platform is little-endian. */
typedef struct file_header {
    char magic[MAGIC_BYTES];
    uint32_t version, entries;
} file_header;

typedef struct entry_header {
    uint64_t checksum; /* of the rest of this header, and of the entry's bytes */
    uint32_t key_size, stamp_size;
    uint64_t value_size;
} entry_header;

static ac_span span_of(const char *text)
{
    return (ac_span){(const uint8_t *)text, strlen(text)};
}

static bool same_bytes(ac_span a, ac_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static size_t bytes_of(const ac_cl_entry *entry)
{
    return entry->key.size + entry->stamp.size + entry->value.size;
}

/* An entry's three parts always follow each other. */
static entry_header header_of(const ac_cl_entry *entry)
{
    entry_header header = {0, (uint32_t)entry->key.size, (uint32_t)entry->stamp.size,
                           entry->value.size};
    uint64_t sizes =
        ac_hash(AC_HASH_START, &header.key_size, sizeof header - sizeof header.checksum);
    header.checksum = ac_hash(sizes, entry->key.data, bytes_of(entry));
    return header;
}

static ac_cl_entry **place_of(const ac_cl_store *store, ac_span key)
{
    ac_cl_entry **entries = store->entries.items;
    for (int i = 0; i < store->entries.count; i++)
        if (same_bytes(entries[i]->key, key))
            return &entries[i];
    return NULL;
}

static ac_status put(ac_cl_store *store, ac_cl_entry given)
{
    ac_cl_entry *entry = ac_context_new(store->context, sizeof *entry + bytes_of(&given));
    if (!entry)
        return AC_ERROR_OUT_OF_MEMORY;
    *entry = given;
    uint8_t *next = (uint8_t *)(entry + 1);
    ac_span *parts[] = {&entry->key, &entry->stamp, &entry->value};
    for (int i = 0; i < AC_COUNT(parts); next += parts[i++]->size)
        parts[i]->data = memcpy(next, parts[i]->data, parts[i]->size);

    ac_cl_entry **place = place_of(store, entry->key);
    if (place) {
        ac_context_delete(store->context, *place);
        *place = entry;
    } else if (ac_context_push(store->context, &store->entries, entry) != AC_OK) {
        ac_context_delete(store->context, entry);
        return AC_ERROR_OUT_OF_MEMORY;
    }
    return AC_OK;
}

ac_status ac_cl_store_put(ac_cl_store *store, const char *key, const char *stamp, ac_span value)
{
    return put(store, (ac_cl_entry){span_of(key), span_of(stamp), value});
}

const ac_cl_entry *ac_cl_store_find(const ac_cl_store *store, const char *key)
{
    ac_cl_entry **place = place_of(store, span_of(key));
    return place ? *place : NULL;
}

bool ac_cl_entry_has_stamp(const ac_cl_entry *entry, const char *stamp)
{
    return same_bytes(entry->stamp, span_of(stamp));
}

void ac_cl_store_clear(ac_cl_store *store)
{
    for (int i = 0; i < store->entries.count; i++)
        ac_context_delete(store->context, ac_pointer_at(&store->entries, i));
    if (store->entries.items)
        ac_context_delete(store->context, store->entries.items);
    store->entries = (ac_vector){0};
}

/* What is left of a header that was cut short still counts as ours. */
static bool is_ours(const ac_cl_store *store, ac_span contents, file_header *header)
{
    *header = (file_header){.version = VERSION};
    memcpy(header->magic, store->magic, MAGIC_BYTES);
    if (contents.size)
        memcpy(header, contents.data, (size_t)ac_min((int64_t)contents.size, sizeof *header));
    return memcmp(header->magic, store->magic, MAGIC_BYTES) == 0 && header->version == VERSION;
}

/* False once the rest cannot hold an entry. */
static bool take_entry(ac_span *rest, ac_cl_entry *entry, uint64_t *checksum)
{
    entry_header header;
    if (rest->size < sizeof header)
        return false;
    memcpy(&header, rest->data, sizeof header);
    size_t size = ac_size_add(sizeof header + (uint64_t)header.key_size + header.stamp_size,
                              header.value_size);
    if (size > rest->size || header.checksum == 0) /* zeros are what a crash leaves */
        return false;
    entry->key = (ac_span){rest->data + sizeof header, header.key_size};
    entry->stamp = (ac_span){entry->key.data + header.key_size, header.stamp_size};
    entry->value = (ac_span){entry->stamp.data + header.stamp_size, (size_t)header.value_size};
    *checksum = header.checksum;
    *rest = (ac_span){rest->data + size, rest->size - size};
    return true;
}

static ac_status check_count(const ac_cl_store *store, ac_span rest)
{
    ac_cl_entry entry;
    uint64_t checksum;
    for (int count = 1; take_entry(&rest, &entry, &checksum); count++)
        if (count > AC_MAX_STORE_ENTRIES)
            return AC_UNSUPPORTED("the %s has more than %d entries", store->noun,
                                  AC_MAX_STORE_ENTRIES);
    return AC_OK;
}

ac_status ac_cl_store_read(ac_cl_store *store, ac_span contents, const char *origin)
{
    AC_TRY(ac_file_check_size(contents.size, AC_MAX_STORE_BYTES));
    file_header header;
    if (!is_ours(store, contents, &header)) {
        ac_report_note(store->context, "%s: foreign, or of a later version: %s", store->noun,
                       origin);
        return AC_OK;
    }
    ac_span rest = {0};
    if (contents.size > sizeof header)
        rest = (ac_span){contents.data + sizeof header, contents.size - sizeof header};
    AC_TRY(check_count(store, rest));
    ac_cl_entry entry;
    uint32_t whole = 0;
    for (uint64_t checksum; take_entry(&rest, &entry, &checksum);) {
        bool is_whole = header_of(&entry).checksum == checksum;
        whole += is_whole;
        if (is_whole && !place_of(store, entry.key))
            AC_TRY(put(store, entry));
    }
    if (whole != header.entries || contents.size < sizeof header)
        ac_report_note(store->context, "%s: damaged; %" PRIu32 " entries are whole: %s",
                       store->noun, whole, origin);
    return AC_OK;
}

static ac_status map_if_there(const char *path, ac_span *contents)
{
    *contents = (ac_span){0};
    return access(path, F_OK) != 0 && errno == ENOENT
               ? AC_OK
               : ac_file_map(path, AC_MAX_STORE_BYTES, contents);
}

ac_status ac_cl_store_restore(ac_cl_store *store, const char *path)
{
    ac_span contents;
    AC_TRY(ac_blame(path, map_if_there(path, &contents)));
    ac_status status = contents.size ? ac_cl_store_read(store, contents, path) : AC_OK;
    ac_file_unmap(contents);
    return status;
}

size_t ac_cl_store_write(const ac_cl_store *store, void *buffer, size_t capacity)
{
    file_header file = {.version = VERSION, .entries = (uint32_t)store->entries.count};
    size_t size = sizeof file;
    for (int i = 0; i < store->entries.count; i++)
        size += sizeof(entry_header) + bytes_of(ac_pointer_at(&store->entries, i));
    if (!buffer || size > capacity)
        return size;

    memcpy(file.magic, store->magic, MAGIC_BYTES);
    char *next = (char *)memcpy(buffer, &file, sizeof file) + sizeof file;
    for (int i = 0; i < store->entries.count; i++) {
        const ac_cl_entry *entry = ac_pointer_at(&store->entries, i);
        entry_header header = header_of(entry);
        memcpy(next, &header, sizeof header);
        memcpy(next + sizeof header, entry->key.data, bytes_of(entry));
        next += sizeof header + bytes_of(entry);
    }
    return size;
}

static ac_status merge_into(ac_cl_store *store, const char *path, ac_span old)
{
    file_header header;
    if (!is_ours(store, old, &header))
        return ac_fail(AC_ERROR_FILE, "it is not a %s of this version, so it is left as it is",
                       store->noun);
    if (old.size)
        AC_TRY(ac_cl_store_read(store, old, path));
    size_t size = ac_cl_store_write(store, NULL, 0);
    uint8_t *buffer = ac_context_new(store->context, size);
    if (!buffer)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_span merged = {buffer, ac_cl_store_write(store, buffer, size)};
    ac_status status = same_bytes(merged, old) ? AC_OK : ac_file_replace(path, merged);
    ac_context_delete(store->context, buffer);
    return status;
}

ac_status ac_cl_store_save(ac_cl_store *store, const char *path)
{
    int lock = ac_folder_lock(path); /* so that two writers keep each other's entries */
    ac_span old;
    ac_status status = map_if_there(path, &old);
    if (status == AC_OK)
        status = merge_into(store, path, old);
    ac_file_unmap(old);
    ac_folder_unlock(lock);
    return ac_blame(path, status);
}
