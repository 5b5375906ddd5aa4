#include "runtime/context.h"

#include "base/clock.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_THREADS = 256, MAX_VERBOSE = 2, MAX_THRESHOLD_SHIFT = 30 };

static const char *const isa_names[] = {"best", "portable", "neon", "avx2", "avx512"};

const char *ac_target_name(ac_target target)
{
    static const char *const names[] = {"cpu", "opencl"};
    return AC_NAME_OF(names, target);
}

const char *ac_isa_name(ac_isa isa)
{
    return AC_NAME_OF(isa_names, isa);
}

ac_status ac_isa_from_name(const char *name, ac_isa *isa)
{
    AC_REQUIRE(name);
    AC_REQUIRE(isa);
    for (int i = 0; i < AC_COUNT(isa_names); i++) {
        if (strcasecmp(name, isa_names[i]) == 0) {
            *isa = (ac_isa)i;
            return AC_OK;
        }
    }
    return AC_INVALID("'%s' is not best, portable, neon, avx2 or avx512", name);
}

static ac_status default_from_environment(const char *variable, int maximum, int *value)
{
    const char *text = getenv(variable);
    if (*value != 0 || !text || !*text)
        return AC_OK;
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 0 || number > maximum)
        return AC_INVALID("%s: '%s' is not a number from 0 to %d", variable, text, maximum);
    *value = (int)number;
    return AC_OK;
}

static ac_status resolve_options(ac_context_options *options)
{
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return AC_INVALID("threads is %d, outside 0 to %d", options->threads, MAX_THREADS);
    if ((unsigned)options->isa >= AC_COUNT(isa_names))
        return AC_INVALID("instruction set %d is unknown", (int)options->isa);
    if (!options->allocator.allocate != !options->allocator.release)
        return AC_INVALID("an allocator needs both allocate and release");

    AC_TRY(default_from_environment("AC_THREADS", MAX_THREADS, &options->threads));
    AC_TRY(default_from_environment("AC_VERBOSE", MAX_VERBOSE, &options->verbose));
    const char *isa = getenv("AC_ISA");
    if (options->isa == AC_ISA_BEST && isa && *isa)
        return ac_blame("AC_ISA", ac_isa_from_name(isa, &options->isa));
    return AC_OK;
}

ac_status ac_context_allocate(const ac_backend *backend, const ac_context_options *options,
                              size_t size, ac_context **context)
{
    ac_context_options resolved = options ? *options : (ac_context_options){0};
    AC_TRY(resolve_options(&resolved));
    int threshold_shift = 0;
    AC_TRY(default_from_environment("AC_TEST_SHRINK", MAX_THRESHOLD_SHIFT, &threshold_shift));
    ac_context *created = ac_allocate_zeroed(&resolved.allocator, size);
    if (!created)
        return AC_ERROR_OUT_OF_MEMORY;
    created->backend = backend;
    created->host = created;
    created->options = resolved;
    created->threshold_shift = threshold_shift;
    created->created_ms = ac_clock_ms();
    *context = created;
    return AC_OK;
}

ac_context *ac_context_retain(ac_context *context)
{
    ac_reference_add(&context->references);
    return context;
}

void ac_context_destroy(ac_context *context)
{
    if (!context || !ac_reference_drop(&context->references))
        return;
    context->backend->destroy(context);
    ac_context *host = context->host == context ? NULL : context->host;
    ac_allocator allocator = context->options.allocator;
    ac_release(&allocator, context);
    ac_context_destroy(host);
}

void ac_context_delete_holder(ac_context *context, void *object, size_t bytes)
{
    ac_context_recycle(context, object, bytes);
    ac_context_destroy(context);
}

ac_status ac_context_push(const ac_context *context, ac_vector *pointers, void *pointer)
{
    void **place = ac_vector_append(&context->options.allocator, pointers, sizeof pointer);
    if (!place)
        return AC_ERROR_OUT_OF_MEMORY;
    *place = pointer;
    return AC_OK;
}

ac_status ac_context_wait(ac_context *context)
{
    AC_REQUIRE(context);
    return ac_context_is_device(context) ? context->backend->wait(context) : AC_OK;
}

ac_context *ac_context_host(ac_context *context)
{
    return context ? context->host : NULL;
}

ac_target ac_context_target(const ac_context *context)
{
    return context ? context->backend->target : AC_TARGET_CPU;
}

ac_isa ac_context_isa(const ac_context *context)
{
    return context ? context->host->options.isa : AC_ISA_BEST;
}

int ac_context_threads(const ac_context *context)
{
    return context ? context->host->options.threads : 0;
}

const char *ac_context_device_name(const ac_context *context)
{
    return context ? context->device_name : "";
}
