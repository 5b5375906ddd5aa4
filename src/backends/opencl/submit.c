/* Hands a launch to the driver: its kernel, its arguments and the shape of its work-groups.
 *
 * A driver makes one job of what is enqueued between two flushes, and a GPU may draw nothing until
 * that job ends. A watchdog kills a long one: Panfrost's after 500 ms. So the work between flushes
 * is bounded, and a launch that has more than that runs in parts, each with a global offset. */
#include "backends/opencl/tuner.h"
#include "base/float_mode.h"

#include <math.h>
#include <string.h>

enum {
    /* Some drivers start nothing until they are flushed, and a flush for each kernel is slow. */
    LAUNCHES_PER_FLUSH = 16,
    USUAL_ITEM_WORK = 32,
    SMALLEST_GROUP = 8, /* that group.cl works with */
    LARGEST_GROUP = 1024,
    /* A compute unit needs this many work-items to hide its latencies, so fewer end no sooner. */
    FEWEST_UNIT_ITEMS = 256,
};

/* The multiply-adds of one compute unit in a job, for some tens of milliseconds at most. */
#define MOBILE_UNIT_WORK (INT64_C(1) << 27)
#define DISCRETE_UNIT_WORK (INT64_C(1) << 32)

static ac_status set_arguments(ac_cl_context *cl, const ac_cl_built_kernel *kernel,
                               const ac_cl_launch *launch, const size_t *grid)
{
    cl_uint index = 0, count = launch->argument_count + (grid != NULL);
    if (count != kernel->argument_count)
        return AC_INVALID("it takes %u arguments, but got %u", kernel->argument_count, count);
    if (grid) {
        cl_int4 size = {{(cl_int)grid[0], (cl_int)grid[1], (cl_int)grid[2]}};
        AC_TRY(AC_CL(&cl->driver, clSetKernelArg, kernel->handle, index++, sizeof size, &size));
    }
    for (const struct ac_cl_argument *each = launch->arguments; index < count; index++, each++) {
        ac_status status = AC_CL(&cl->driver, clSetKernelArg, kernel->handle, index, each->size,
                                 launch->values + each->start);
        if (status != AC_OK)
            return ac_fail(status, "argument %u: %s", index, ac_error_message());
    }
    return AC_OK;
}

/* Only a built kernel tells its limit, which may differ again with another GROUP_SIZE. */
ac_status ac_cl_fit_group(ac_cl_context *cl, ac_cl_launch *launch)
{
    size_t own_defines = strlen(launch->defines), *size = &launch->group[0];
    size_t limit = (size_t)ac_min(cl->device.max_group_size, cl->max_local_size[0]);
    /* No driver that runs the tests has a low limit, so AC_TEST_SHRINK stands in for one. */
    limit = (size_t)ac_min(limit, ac_max(ac_threshold(&cl->base, LARGEST_GROUP), SMALLEST_GROUP));
    do {
        if (limit < SMALLEST_GROUP)
            return AC_UNSUPPORTED("it needs %d work-items in a group, but %s allows it %zu",
                                  SMALLEST_GROUP, cl->base.device_name, limit);
        while (*size > limit)
            *size /= 2;
        launch->defines[own_defines] = '\0';
        if (*size < AC_CL_GROUP_SIZE)
            ac_cl_define(launch, "GROUP_SIZE=%zu", *size);
        AC_TRY(launch->status);
        ac_cl_built_kernel *kernel;
        AC_TRY(ac_cl_find_kernel(cl, launch->source, launch->defines, launch->name, &kernel));
        limit = kernel->max_group_size;
    } while (*size > limit);
    return AC_OK;
}

ac_status ac_cl_flush(ac_context *context)
{
    AC_IN_DEFAULT_FLOAT_MODE; /* a driver may run the kernels now, on this thread */
    ac_cl_context *cl = ac_cl_context_of(context);
    pthread_mutex_lock(&cl->lock);
    cl->unflushed = 0;
    cl->unflushed_work = 0;
    ac_status status =
        AC_CL(&cl->driver, clFlush, cl->handles.queue); /* Oclgrind's needs the lock */
    pthread_mutex_unlock(&cl->lock);
    return status;
}

/* The most work between two flushes. */
static double job_work(const ac_cl_context *cl)
{
    if (cl->device.kind == AC_CL_CPU)
        return INFINITY;
    int64_t work = cl->device.kind == AC_CL_MOBILE_GPU ? MOBILE_UNIT_WORK : DISCRETE_UNIT_WORK;
    return (double)ac_threshold(&cl->base, work) * cl->device.compute_units;
}

/* A kernel whose arguments are set, and the work-items that are to run it. */
typedef struct range {
    const ac_cl_built_kernel *kernel;
    const size_t *grid, *local;
    int64_t item_work;
    bool may_divide, is_timed;
} range;

/* The work-items of a part along each axis: whole rows and planes where they fit, so that a part
 * reads neighbouring memory, and of even sizes, so that the last does not leave the device idle. */
static void choose_part(const ac_cl_context *cl, const range *whole, size_t *part)
{
    const size_t *local = whole->local;
    int64_t fewest_items = ac_threshold(&cl->base, FEWEST_UNIT_ITEMS) * cl->device.compute_units;
    double items = fmax(job_work(cl) / (double)whole->item_work, (double)fewest_items);
    double most_groups = items / (double)(local[0] * local[1] * local[2]);
    int64_t room = whole->may_divide && most_groups < 0x1p62 ? (int64_t)most_groups : INT64_MAX;
    for (int axis = 0; axis < 3; axis++) {
        int64_t groups = ac_divide_up(whole->grid[axis], local[axis]);
        int64_t parts = room >= groups ? 1 : ac_divide_up(groups, ac_max(room, 1));
        part[axis] = (size_t)ac_divide_up(groups, parts) * local[axis];
        room /= groups;
    }
}

static ac_status enqueue_part(ac_cl_context *cl, const range *whole, const size_t *start,
                              const size_t *part)
{
    size_t size[3];
    double work = (double)whole->item_work;
    for (int axis = 0; axis < 3; axis++) {
        int64_t rest = ac_round_up(whole->grid[axis] - start[axis], whole->local[axis]);
        size[axis] = (size_t)ac_min(part[axis], rest);
        work *= (double)size[axis];
    }
    if (cl->unflushed == LAUNCHES_PER_FLUSH ||
        (cl->unflushed > 0 && cl->unflushed_work + work > job_work(cl)))
        AC_TRY(ac_cl_flush(&cl->base));
    cl->unflushed++;
    cl->unflushed_work += work;

    cl_event *event = NULL;
    if (whole->is_timed)
        AC_TRY(ac_cl_event_slot(cl, &event));
    bool is_first = (start[0] | start[1] | start[2]) == 0;
    return AC_CL(&cl->driver, clEnqueueNDRangeKernel, cl->handles.queue, whole->kernel->handle, 3,
                 is_first ? NULL : start, size, whole->local, 0, NULL, event);
}

static ac_status enqueue(ac_cl_context *cl, const range *whole)
{
    size_t part[3];
    choose_part(cl, whole, part);
    for (size_t z = 0; z < whole->grid[2]; z += part[2])
        for (size_t y = 0; y < whole->grid[1]; y += part[1])
            for (size_t x = 0; x < whole->grid[0]; x += part[0])
                AC_TRY(enqueue_part(cl, whole, (size_t[]){x, y, z}, part));
    return AC_OK;
}

static range range_of(const ac_cl_launch *launch, const ac_cl_built_kernel *kernel,
                      const size_t *grid, const size_t *local)
{
    return (range){
        .kernel = kernel,
        .grid = grid,
        .local = local,
        .item_work = launch->item_work > 0 ? launch->item_work : USUAL_ITEM_WORK,
        .may_divide = true,
    };
}

ac_status ac_cl_enqueue_trial(ac_cl_context *cl, const ac_cl_launch *launch,
                              const ac_cl_built_kernel *kernel, const size_t *grid,
                              const size_t *local)
{
    range whole = range_of(launch, kernel, grid, local);
    return enqueue(cl, &whole);
}

ac_status ac_cl_submit(ac_cl_context *cl, const ac_cl_launch *launch, const size_t *grid,
                       const size_t *group)
{
    ac_cl_built_kernel *kernel;
    AC_TRY(ac_cl_find_kernel(cl, launch->source, launch->defines, launch->name, &kernel));
    AC_TRY(set_arguments(cl, kernel, launch, group ? NULL : grid));
    cl->awaits_first_run = launch->call->rehearsal;
    if (launch->call->rehearsal)
        return AC_OK;

    size_t local[3];
    if (!group)
        AC_TRY(ac_cl_choose_local_size(cl, launch, kernel, grid, local));
    range whole = range_of(launch, kernel, grid, group ? group : local);
    whole.may_divide = !group || launch->item_work > 0;
    whole.is_timed = true;
    return enqueue(cl, &whole);
}
