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
    const stored *self = (const stored *)origin;
    uint64_t checksum = 0;
    ac_status status = fill(self, blank, &(ac_pages){0}, &checksum);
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

/* A file is read at once, so that the first plan cannot fail for what becomes of it. */
static ac_status load(ac_import_source *source, const ac_tensor_info *info, stored place,
                      bool is_lasting, ac_tensor **tensor)
{
    AC_TRY(ac_tensor_create(source->context, info, tensor));
    ac_storage *storage = (*tensor)->storage;
    bool can_shed = is_lasting && storage->bytes >= AC_LEAST_SHED_BYTES;
    if (place.file || !can_shed)
        AC_TRY(fill(&place, storage, &source->pages, &place.checksum));
    storage->constant = true;
    if (!can_shed)
        return AC_OK;

    stored *self = ac_context_new(source->context, sizeof *self);
    if (!self)
        return AC_ERROR_OUT_OF_MEMORY;
    *self = (stored){{.make = make, .destroy = destroy},
                     ac_weight_file_retain(place.file),
                     place.memory,
                     place.offset,
                     place.checksum};
    storage->origin = &self->origin;
    return AC_OK;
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

ac_status ac_import_source_check(const ac_import_source *source)
{
    for (int i = 0; i < AC_MOST_OPEN_FILES && source->files[i]; i++)
        if (ac_weight_file_has_changed(source->files[i]))
            return ac_fail(AC_ERROR_FILE, "%s was written to while it was being read",
                           i ? source->files[i]->path : "it");
    return AC_OK;
}

void ac_import_source_close(ac_import_source *source)
{
    ac_pages_finish(&source->pages);
    if (source->path)
        ac_file_unmap(source->contents);
    for (int i = 0; i < AC_MOST_OPEN_FILES; i++)
        ac_weight_file_release(source->files[i]);
}
