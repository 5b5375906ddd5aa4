#include "backends/opencl/cache.h"

#include "base/float_mode.h"
#include "base/hash.h"
#include "runtime/report.h"

#include <stdio.h>
#include <string.h>

ac_cl_label ac_cl_program_key(const ac_cl_context *cl, const ac_cl_program *program)
{
    ac_cl_label key;
    snprintf(key.text, sizeof key.text, "%s\n%s\n%s%s", cl->description.platform,
             cl->description.name, program->source->name, program->defines);
    return key;
}

ac_cl_label ac_cl_program_stamp(const ac_cl_context *cl, const ac_cl_program *program)
{
    ac_cl_parts parts;
    uint64_t hash = AC_HASH_START;
    if (ac_cl_gather_parts(program->source, &parts) == AC_OK)
        for (int i = 0; i < parts.count; i++)
            hash = ac_hash(hash, parts.texts[i], strlen(parts.texts[i]));
    ac_cl_label stamp;
    snprintf(stamp.text, sizeof stamp.text,
             "%s\n%s\n%zu-bit\n" AC_CL_BUILD_OPTIONS "%s\n%016" PRIx64, cl->description.version,
             cl->description.driver, 8 * sizeof(void *), cl->offered_options, hash);
    return stamp;
}

static cl_program build_binary(ac_cl_context *cl, ac_span binary)
{
    cl_int code;
    cl_program handle = cl->driver.clCreateProgramWithBinary(
        cl->handles.context, 1, &cl->handles.device, &binary.size, &binary.data, NULL, &code);
    if (code != CL_SUCCESS)
        return NULL;
    if (cl->driver.clBuildProgram(handle, 1, &cl->handles.device, "", NULL, NULL) == CL_SUCCESS)
        return handle;
    cl->driver.clReleaseProgram(handle);
    return NULL;
}

void ac_cl_cache_fetch(ac_cl_context *cl, ac_cl_program *program)
{
    const ac_cl_entry *entry = ac_cl_store_find(&cl->cache, ac_cl_program_key(cl, program).text);
    bool is_current = entry && ac_cl_entry_has_stamp(entry, ac_cl_program_stamp(cl, program).text);
    program->handle = is_current ? build_binary(cl, entry->value) : NULL;
    program->is_cached = program->handle != NULL;
    cl->cache.has_news |= !program->is_cached;
    const char *outcome = program->is_cached ? "hit"
                          : is_current       ? "miss (the driver refuses the binary)"
                          : entry            ? "miss (stale)"
                                             : "miss";
    ac_report_note(&cl->base, "program cache: %s: %s%s", outcome, program->source->name,
                   program->defines);
}

/* An application's context may have several devices, each with a place for a binary. */
static ac_status store_binary(ac_cl_context *cl, const ac_cl_program *program)
{
    cl_device_id devices[AC_CL_MAX_DEVICES] = {0};
    size_t sizes[AC_CL_MAX_DEVICES] = {0};
    uint8_t *binaries[AC_CL_MAX_DEVICES] = {0};
    AC_TRY(AC_CL_GET(&cl->driver, clGetProgramInfo, program->handle, CL_PROGRAM_DEVICES, &devices));
    AC_TRY(
        AC_CL_GET(&cl->driver, clGetProgramInfo, program->handle, CL_PROGRAM_BINARY_SIZES, &sizes));
    int own = 0;
    while (own + 1 < AC_CL_MAX_DEVICES && devices[own] != cl->handles.device)
        own++;
    if (sizes[own] == 0)
        return AC_OK; /* the driver offers none */

    binaries[own] = ac_context_new(&cl->base, sizes[own]);
    if (!binaries[own])
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status =
        AC_CL_GET(&cl->driver, clGetProgramInfo, program->handle, CL_PROGRAM_BINARIES, &binaries);
    if (status == AC_OK)
        status = ac_cl_store_put(&cl->cache, ac_cl_program_key(cl, program).text,
                                 ac_cl_program_stamp(cl, program).text,
                                 (ac_span){binaries[own], sizes[own]});
    ac_context_delete(&cl->base, binaries[own]);
    return status;
}

/* Binaries are asked for late, because some drivers finish compiling at a kernel's creation or run.
 * Asking again does not help: PoCL repeats its first answer. */
static ac_status store_binaries(ac_cl_context *cl)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    AC_TRY(AC_CL(&cl->driver, clFinish, cl->handles.queue));
    for (ac_cl_program *program = cl->programs; program; program = program->next) {
        if (!program->is_cached)
            AC_TRY(ac_blame(program->source->name, store_binary(cl, program)));
        program->is_cached = true;
    }
    return AC_OK;
}

static ac_status save(ac_cl_context *cl, ac_cl_store *store, const char *path)
{
    if (store == &cl->cache)
        AC_TRY(store_binaries(cl));
    return ac_cl_store_save(store, path);
}

static ac_status open_store(ac_cl_context *cl, ac_cl_store *store, const char *path)
{
    if (!path)
        return AC_OK;
    store->path = ac_context_new(&cl->base, strlen(path) + 1);
    if (!store->path)
        return AC_ERROR_OUT_OF_MEMORY;
    memcpy(store->path, path, strlen(path) + 1);
    if (ac_cl_store_restore(store, path) != AC_OK)
        ac_report_note(&cl->base, "%s: not restored: %s", store->noun, ac_error_message());
    return AC_OK;
}

ac_status ac_cl_stores_open(ac_cl_context *cl, const ac_opencl_options *options)
{
    cl->cache = (ac_cl_store){&cl->base, .magic = "ACCLPROG", .noun = "program cache"};
    cl->tunings = (ac_cl_store){&cl->base, .magic = "ACCLTUNE", .noun = "tuner file"};
    AC_TRY(open_store(cl, &cl->cache, ac_cl_option(options->cache_path, "AC_OPENCL_CACHE")));
    return open_store(cl, &cl->tunings, options->tuner_path);
}

void ac_cl_stores_update(ac_cl_context *cl)
{
    ac_cl_store *stores[] = {&cl->cache, &cl->tunings};
    for (int i = 0; i < AC_COUNT(stores); i++) {
        ac_cl_store *store = stores[i];
        if (store->path && store->has_news && save(cl, store, store->path) != AC_OK)
            ac_report_note(&cl->base, "%s: not saved: %s", store->noun, ac_error_message());
        store->has_news = false;
    }
}

void ac_cl_stores_close(ac_cl_context *cl)
{
    ac_cl_stores_update(cl);
    ac_cl_store_clear(&cl->cache);
    ac_cl_store_clear(&cl->tunings);
    ac_context_delete(&cl->base, cl->cache.path);
    ac_context_delete(&cl->base, cl->tunings.path);
}

/* The public calls. */

static ac_status lock_store(ac_context *context, ac_opencl_store which, ac_cl_store **store,
                            const char *caller)
{
    AC_TRY(ac_cl_check_context(context, caller));
    if (which != AC_OPENCL_PROGRAMS && which != AC_OPENCL_TUNINGS)
        return AC_INVALID("%s: store %d is unknown", caller, (int)which);
    ac_cl_context *cl = ac_cl_context_of(context);
    *store = which == AC_OPENCL_PROGRAMS ? &cl->cache : &cl->tunings;
    pthread_mutex_lock(&cl->lock);
    return AC_OK;
}

static ac_status unlock(ac_context *context, ac_status status)
{
    pthread_mutex_unlock(&ac_cl_context_of(context)->lock);
    return status;
}

ac_status ac_opencl_save(ac_context *context, ac_opencl_store which, const char *path)
{
    ac_cl_store *store;
    AC_REQUIRE(path);
    AC_TRY(lock_store(context, which, &store, __func__));
    return unlock(context, save(ac_cl_context_of(context), store, path));
}

ac_status ac_opencl_restore(ac_context *context, ac_opencl_store which, const char *path)
{
    ac_cl_store *store;
    AC_REQUIRE(path);
    AC_TRY(lock_store(context, which, &store, __func__));
    return unlock(context, ac_cl_store_restore(store, path));
}

ac_status ac_opencl_save_to_memory(ac_context *context, ac_opencl_store which, void *buffer,
                                   size_t capacity, size_t *size)
{
    ac_cl_store *store;
    AC_REQUIRE(size);
    AC_TRY(lock_store(context, which, &store, __func__));
    ac_status status =
        which == AC_OPENCL_PROGRAMS ? store_binaries(ac_cl_context_of(context)) : AC_OK;
    *size = ac_cl_store_write(store, status == AC_OK ? buffer : NULL, capacity);
    if (status == AC_OK && buffer && *size > capacity)
        status = AC_INVALID("the %s has %zu bytes, but the buffer only %zu", store->noun, *size,
                            capacity);
    return unlock(context, status);
}

ac_status ac_opencl_restore_from_memory(ac_context *context, ac_opencl_store which,
                                        const void *data, size_t size)
{
    ac_cl_store *store;
    if (size > 0)
        AC_REQUIRE(data);
    AC_TRY(lock_store(context, which, &store, __func__));
    return unlock(context, ac_cl_store_read(store, (ac_span){data, size}, "memory"));
}
