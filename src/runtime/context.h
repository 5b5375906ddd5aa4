/* The part of a context that all targets share, and what a target must provide. */
#pragma once

#include <arm_compute/runtime/context.h>

#include "base/references.h"
#include "base/spares.h"
#include "runtime/features.h"
#include "runtime/operator.h"

/* A GPU with memory of its own copies a mapped range each way that the use calls for. */
typedef enum ac_map_use { AC_MAP_READ, AC_MAP_UPDATE, AC_MAP_REPLACE } ac_map_use;

/* A buffer is a host address on the CPU, and the driver's handle on a device. */
typedef struct ac_backend {
    ac_target target;
    ac_status (*allocate)(ac_context *context, size_t bytes, bool zeroed, void **buffer);
    void (*release)(ac_context *context, void *buffer);

    /* Copies between two operands of the same elements, as part of a call. */
    ac_status (*copy)(const ac_call *call, const ac_operand *dst, const ac_operand *src);

    /* Does the work, and says how long the target took over it. */
    ac_status (*time)(ac_context *context, ac_status (*work)(void *), void *argument, double *ms);

    /* Frees what the target added to the context, but not the context itself. */
    void (*destroy)(ac_context *context);

    /* Devices only. A map waits for earlier runs, and a flush only has them start. */
    ac_status (*map)(ac_context *context, ac_address start, size_t bytes, ac_map_use use,
                     void **host);
    ac_status (*unmap)(ac_context *context, void *buffer, void *host);
    ac_status (*flush)(ac_context *context);
    ac_status (*wait)(ac_context *context);
} ac_backend;

/* The bytes of data cache that work is cut to fit. */
typedef struct ac_caches {
    int64_t l1, l2;
} ac_caches;

/* A target's own context struct begins with this one. */
struct ac_context {
    ac_references references;
    const ac_backend *backend;
    ac_context *host;           /* itself on the CPU; a device's context holds a reference */
    ac_context_options options; /* with the environment and the defaults applied */
    const char *device_name;
    double created_ms;
    atomic_bool log_has_header;

    /* Of a CPU's context: what its kernels may use. */
    unsigned features;
    ac_caches caches;
    int threshold_shift; /* see ac_threshold() */
};

/* Allocates `size` zeroed bytes for a target's context, and fills in the shared part. */
ac_status ac_context_allocate(const ac_backend *backend, const ac_context_options *options,
                              size_t size, ac_context **context);

ac_context *ac_context_retain(ac_context *context);

static inline bool ac_context_is_device(const ac_context *context)
{
    return context->backend->target != AC_TARGET_CPU;
}

/* Ends a run: a device may start nothing that is enqueued until it is told to. */
static inline ac_status ac_context_flush(ac_context *context)
{
    return context->backend->flush ? context->backend->flush(context) : AC_OK;
}

/* A size at which work is cut into blocks, or takes another path. AC_TEST_SHRINK=N halves all such
 * sizes N times, and the caches too, so that small and quick tests reach what otherwise only large
 * tensors do. */
static inline int64_t ac_threshold(const ac_context *context, int64_t size)
{
    return ac_max(size >> context->host->threshold_shift, 1);
}

static inline ac_caches ac_caches_of(const ac_context *context)
{
    return context->host->caches;
}

/* Zeroed host memory for objects. */
static inline void *ac_context_new(const ac_context *context, size_t bytes)
{
    return ac_allocate_zeroed(&context->options.allocator, bytes);
}

static inline void ac_context_delete(const ac_context *context, void *memory)
{
    ac_release(&context->options.allocator, memory);
}

/* The same for a block whose size is known, which may then serve again; see base/spares.h. */
static inline void ac_context_recycle(const ac_context *context, void *memory, size_t bytes)
{
    ac_recycle(&context->options.allocator, memory, bytes);
}

/* Frees an object of these bytes, or 0 if they vary, and drops its reference to its context. */
void ac_context_delete_holder(ac_context *context, void *object, size_t bytes);

/* Appends to a vector of pointers. */
ac_status ac_context_push(const ac_context *context, ac_vector *pointers, void *pointer);
