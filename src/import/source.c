#include "import/source.h"

#include "import/weight_file.h"
#include "runtime/origin.h"
#include "runtime/tensor.h"

#include <string.h>

typedef struct stored {
    ac_origin origin;     /* first, so that a storage leads here */
    ac_weight_file *file; /* or else ... */
    const void *memory;
    size_t offset;
    ac_pages *pages; /* during the import */
    bool has_checksum;
    uint64_t checksum;
} stored;

static ac_status fill(const stored *self, ac_storage *storage, ac_pages *pages, uint64_t *checksum)
{
    void *values;
    AC_TRY(ac_storage_allocate_weights(storage, pages));
    AC_TRY(ac_storage_map(storage, true, &values));
    ac_status status = AC_OK;
    if (self->file)
        status = ac_weight_file_read(self->file, self->offset, values, storage->bytes, checksum);
    else if (storage->bytes)
        memcpy(values, self->memory, storage->bytes);
    ac_status unmapped = ac_storage_unmap(storage);
    return status == AC_OK ? unmapped : status;
}

static ac_status make(ac_origin *origin, ac_storage *blank)
{
    stored *self = (stored *)origin;
    uint64_t checksum = 0;
    ac_status status = fill(self, blank, self->pages ? self->pages : &(ac_pages){0}, &checksum);
    if (!self->has_checksum) {
        self->checksum = checksum;
        self->has_checksum = status == AC_OK;
        return status;
    }
    if (status == AC_OK && checksum != self->checksum)
        status = ac_fail(AC_ERROR_FILE, "it has been overwritten");
    if (status == AC_ERROR_FILE)
        ac_fail(status, "this plan needs weights from %s again, but %s; import the model anew",
                self->file->path, ac_error_message());
    return status;
}

static void destroy(ac_origin *origin, ac_context *context)
{
    ac_weight_file_release(((stored *)origin)->file);
    ac_context_delete(context, origin);
}

static ac_status check_size(const ac_tensor_info *info, size_t size)
{
    if (size != ac_tensor_info_dense_size(info))
        return AC_INVALID("it is %s, of %zu bytes, but has %zu", ac_describe(info).text,
                          ac_tensor_info_dense_size(info), size);
    return AC_OK;
}

static ac_status load(ac_import_source *source, const ac_tensor_info *info, stored place,
                      bool is_lasting, ac_tensor **tensor)
{
    AC_TRY(ac_tensor_create(source->context, info, tensor));
    ac_storage *storage = (*tensor)->storage;
    if (!is_lasting ||
        storage->bytes < (size_t)ac_threshold(storage->context, AC_LEAST_SHED_BYTES)) {
        AC_TRY(fill(&place, storage, &source->pages, &place.checksum));
        return ac_tensor_mark_constant(*tensor);
    }

    stored *self = ac_context_new(source->context, sizeof *self);
    if (!self)
        return AC_ERROR_OUT_OF_MEMORY;
    *self = (stored){.origin = {.make = make, .destroy = destroy},
                     .file = ac_weight_file_retain(place.file),
                     .memory = place.memory,
                     .offset = place.offset};
    storage->origin = &self->origin;
    if (place.file) {
        AC_TRY(ac_context_push(source->context, &source->unread, storage));
        ac_storage_retain(storage);
        self->pages = &source->pages;
    }
    return ac_tensor_mark_constant(*tensor);
}

ac_status ac_import_bytes(ac_import_source *source, const ac_tensor_info *info, ac_span bytes,
                          ac_tensor **tensor)
{
    AC_TRY(check_size(info, bytes.size));
    if (!source->path || bytes.size < AC_LEAST_SHED_BYTES)
        return load(source, info, (stored){.memory = bytes.data}, source->outlives_graph, tensor);
    stored place = {.file = source->files[0],
                    .offset = (size_t)(bytes.data - source->contents.data)};
    return load(source, info, place, true, tensor);
}

static ac_status load_part(ac_import_source *source, const ac_tensor_info *info, stored place,
                           size_t size, bool stays_open, ac_tensor **tensor)
{
    if (ac_size_add(place.offset, size) > place.file->size)
        return AC_INVALID("it is cut short: %zu bytes at %zu lie beyond its %zu", size,
                          place.offset, place.file->size);
    AC_TRY(check_size(info, size));
    source->pages.expected = (size_t)ac_max((int64_t)source->pages.expected, place.file->size);
    return load(source, info, place, stays_open, tensor);
}

ac_status ac_import_file_part(ac_import_source *source, const ac_tensor_info *info,
                              const char *path, size_t offset, size_t size, ac_tensor **tensor)
{
    ac_weight_file **files = source->files, *passing = NULL;
    int slot = 0;
    while (slot < AC_MOST_OPEN_FILES && files[slot] && strcmp(files[slot]->path, path) != 0)
        slot++;
    ac_weight_file **file = slot < AC_MOST_OPEN_FILES ? &files[slot] : &passing;
    if (!*file)
        AC_TRY(ac_weight_file_open(source->context, path, file));
    ac_status status =
        load_part(source, info, (stored){.file = *file, .offset = offset}, size, !passing, tensor);
    ac_weight_file_release(passing);
    return status;
}

ac_status ac_import_source_open(ac_import_source *source)
{
    AC_TRY(ac_weight_file_open(source->context, source->path, &source->files[0]));
    return ac_file_map_open(source->files[0]->descriptor, source->files[0]->size,
                            &source->contents);
}

static void unmap_contents(ac_import_source *source)
{
    if (source->path)
        ac_file_unmap(source->contents);
    source->contents = (ac_span){0};
}

ac_status ac_import_source_read(ac_import_source *source)
{
    unmap_contents(source);
    for (int i = 0; i < source->unread.count; i++)
        AC_TRY(ac_storage_allocate(ac_pointer_at(&source->unread, i), false));
    for (int i = 0; i < AC_MOST_OPEN_FILES && source->files[i]; i++)
        if (ac_weight_file_has_changed(source->files[i]))
            return ac_fail(AC_ERROR_FILE, "%s was written to while it was being read",
                           i ? source->files[i]->path : "it");
    return AC_OK;
}

void ac_import_source_close(ac_import_source *source)
{
    for (int i = 0; i < source->unread.count; i++) {
        ac_storage *storage = ac_pointer_at(&source->unread, i);
        ((stored *)storage->origin)->pages = NULL;
        ac_storage_release(storage);
    }
    ac_context_delete(source->context, source->unread.items);
    ac_pages_finish(&source->pages);
    unmap_contents(source);
    for (int i = 0; i < AC_MOST_OPEN_FILES; i++)
        ac_weight_file_release(source->files[i]);
}
