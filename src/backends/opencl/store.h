/* The container of the program cache and of the tuner's file. docs/opencl.md gives the format. */
#pragma once

#include "base/file.h"
#include "runtime/context.h"

/* The key says what an entry is for, and the stamp what it was made with. A newer entry of the same
 * key replaces an older one, so updates of the driver or the library leave nothing behind. */
typedef struct ac_cl_entry {
    ac_span key, stamp, value;
} ac_cl_entry;

typedef struct ac_cl_store {
    ac_context *context;
    const char *magic, *noun; /* eight letters, and "program cache" */
    ac_vector entries;        /* of ac_cl_entry *, each one block with its bytes */
    char *path;               /* of the file that is kept up to date automatically, or NULL */
    bool has_news;
} ac_cl_store;

void ac_cl_store_clear(ac_cl_store *store);

/* NULL if there is none; its stamp may be stale. */
const ac_cl_entry *ac_cl_store_find(const ac_cl_store *store, const char *key);
bool ac_cl_entry_has_stamp(const ac_cl_entry *entry, const char *stamp);

ac_status ac_cl_store_put(ac_cl_store *store, const char *key, const char *stamp, ac_span value);

/* Adds the whole entries whose keys are new. Anything else is logged, and is no error unless
 * it is beyond the limits. */
ac_status ac_cl_store_read(ac_cl_store *store, ac_span contents, const char *origin);
ac_status ac_cl_store_restore(ac_cl_store *store, const char *path);

/* Returns the size, and writes only if it fits. */
size_t ac_cl_store_write(const ac_cl_store *store, void *buffer, size_t capacity);

/* Keeps the entries that only the file has, and refuses a file that is not of this kind. */
ac_status ac_cl_store_save(ac_cl_store *store, const char *path);
