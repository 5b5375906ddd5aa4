/* The OpenCL target's context, for the back end's own files. Operators use launch.h. */
#pragma once

#include "backends/opencl/driver.h"
#include "backends/opencl/launch.h"
#include "backends/opencl/store.h"
#include "runtime/context.h"

#include <pthread.h>

/* bad_index in index_check.cl */
typedef struct ac_cl_bad_index {
    char function[16]; /* not terminated if it is full */
    int64_t index;
    int32_t size, axis;
    int32_t is_taken, unused[3];
} ac_cl_bad_index;

typedef struct ac_cl_index_check {
    void *record;         /* on the device; the first function that needs it makes it */
    atomic_bool is_due;   /* a kernel that may write it was enqueued since it was last read */
    pthread_mutex_t lock; /* guards the copy through a wait, and so is not the context's own */
    ac_cl_bad_index copy;
} ac_cl_index_check;

typedef struct ac_cl_context {
    ac_context base;
    ac_cl_driver driver;
    ac_opencl_handles handles;
    ac_opencl_device description;
    ac_cl_device device;
    size_t max_local_size[3];
    uint64_t max_buffer_bytes;
    bool has_half_arithmetic;
    bool is_profiling; /* the queue's events carry times */

    ac_cl_index_check index_check;

    ac_tuner_mode tuner;
    const char *offered_options; /* what the device's description allows */

    /* ac_cl_fit_group() and ac_cl_submit(). Operators reach them through here, so that a static
     * program that makes no OpenCL context links no compiler, cache or tuner. */
    ac_status (*fit_group)(struct ac_cl_context *cl, ac_cl_launch *launch);
    ac_status (*submit)(struct ac_cl_context *cl, const ac_cl_launch *launch, const size_t *grid,
                        const size_t *group);

    /* Recursive. It guards what follows, and each cl_kernel from its arguments to its launch. */
    pthread_mutex_t lock;
    struct ac_cl_program *programs;
    ac_cl_store cache, tunings;
    const char *wished_options; /* build options that the driver may refuse; see programs.c */
    bool are_options_probed;
    bool awaits_first_run; /* nothing was enqueued since a function was prepared */
    int unflushed;         /* launches since the driver was last told to start ... */
    double unflushed_work; /* ... and the sum of their work-items' item_work */
    int timers;            /* nested calls of ac_cl_time() */
    ac_vector events;
} ac_cl_context;

static inline ac_cl_context *ac_cl_context_of(ac_context *context)
{
    return (ac_cl_context *)context;
}

/* Refuses NULL, and a context of another target, on behalf of the public call `caller`. */
ac_status ac_cl_check_context(const ac_context *context, const char *caller);

/* Fills in the handles and the device's description. */
ac_status ac_cl_open_queue(ac_cl_context *cl, const ac_opencl_options *options);

/* The names of the device's extensions, for the caller to free with ac_context_delete(). */
ac_status ac_cl_read_extensions(ac_cl_context *cl, char **names);

/* The parts of ac_backend. */
ac_status ac_cl_allocate(ac_context *context, size_t bytes, bool zeroed, void **buffer);
void ac_cl_release(ac_context *context, void *buffer);
ac_status ac_cl_map(ac_context *context, ac_address start, size_t bytes, ac_map_use use,
                    void **host);
ac_status ac_cl_unmap(ac_context *context, void *buffer, void *host);
ac_status ac_cl_flush(ac_context *context);
ac_status ac_cl_time(ac_context *context, ac_status (*work)(void *), void *argument, double *ms);

/* With the lock held: shrinks the group of a GROUP_KERNEL; see ac_cl_group_size(). */
ac_status ac_cl_fit_group(ac_cl_context *cl, ac_cl_launch *launch);

/* With the lock held: enqueues a launch. `group` is NULL for a kernel with GRID. */
ac_status ac_cl_submit(ac_cl_context *cl, const ac_cl_launch *launch, const size_t *grid,
                       const size_t *group);

/* With the lock held: where the next command is to leave its event, or NULL if none is timed. */
ac_status ac_cl_event_slot(ac_cl_context *cl, cl_event **slot);
