/* Enqueues a launch: its kernel, its arguments and the shape of its work-groups. */
#include "backends/opencl/programs.h"

/* Some drivers start nothing until they are flushed, and a flush for each kernel is slow. */
enum { LAUNCHES_PER_FLUSH = 16 };

static size_t power_of_two_for(size_t count, size_t limit)
{
    size_t size = 1;
    while (size < count && 2 * size <= limit)
        size *= 2;
    return size;
}

/* Neighbours along x share cache lines, and neighbours along y often share what they read. */
static void choose_local_size(const ac_cl_context *cl, const ac_cl_built_kernel *kernel,
                              const size_t *grid, size_t *local)
{
    size_t room =
        power_of_two_for(cl->device.kind == AC_CL_DISCRETE_GPU ? 128 : 64, kernel->max_group_size);
    size_t wanted[3] = {grid[0], grid[1], grid[2]};
    if (cl->device.kind == AC_CL_CPU) {
        /* These drivers compile a kernel again for each local size, so they get only two. */
        bool is_wide = grid[0] >= room || grid[1] == 1;
        wanted[0] = is_wide ? room : 8;
        wanted[1] = room;
    } else if (grid[1] >= 4 && wanted[0] > room / 4) {
        wanted[0] = room / 4;
    }
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = power_of_two_for(wanted[axis], ac_min(room, cl->max_local_size[axis]));
        room /= local[axis];
    }
}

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

static ac_status enqueue(ac_cl_context *cl, const ac_cl_built_kernel *kernel, const size_t *grid,
                         const size_t *local)
{
    size_t global[3];
    for (int axis = 0; axis < 3; axis++)
        global[axis] = (size_t)ac_round_up(grid[axis], local[axis]);
    cl_event *event;
    AC_TRY(ac_cl_event_slot(cl, &event));
    AC_TRY(AC_CL(&cl->driver, clEnqueueNDRangeKernel, cl->handles.queue, kernel->handle, 3, NULL,
                 global, local, 0, NULL, event));
    cl->unflushed = (cl->unflushed + 1) % LAUNCHES_PER_FLUSH;
    return cl->unflushed ? AC_OK : AC_CL(&cl->driver, clFlush, cl->handles.queue);
}

/* `group` is NULL for a kernel with GRID. */
static ac_status run_locked(ac_cl_context *cl, const ac_cl_launch *launch, const size_t *grid,
                            const size_t *group)
{
    ac_cl_built_kernel *kernel;
    AC_TRY(ac_cl_find_kernel(cl, launch->source, launch->defines, launch->name, &kernel));
    AC_TRY(set_arguments(cl, kernel, launch, group ? NULL : grid));
    if (launch->call->rehearsal)
        return AC_OK;
    if (group)
        return enqueue(cl, kernel, grid, group);
    size_t local[3];
    choose_local_size(cl, kernel, grid, local);
    return enqueue(cl, kernel, grid, local);
}

static ac_status run(const ac_cl_launch *launch, const int64_t *counts, const size_t *group)
{
    /* Leaves room to round up, and for the ids that kernels keep in an int. */
    const int64_t limit = INT32_MAX - 1024;
    AC_TRY(launch->status);
    size_t grid[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t items = counts[axis] * (int64_t)(group ? group[axis] : 1);
        if (items <= 0)
            return AC_OK;
        if (items > limit)
            return AC_UNSUPPORTED("%" PRId64 " work-items are too many for one axis", items);
        grid[axis] = (size_t)items;
    }
    ac_cl_context *cl = ac_cl_context_of(launch->call->context);
    pthread_mutex_lock(&cl->lock);
    ac_status status = run_locked(cl, launch, grid, group);
    pthread_mutex_unlock(&cl->lock);
    return status;
}

static ac_status blame_kernel(const ac_cl_launch *launch, ac_status status)
{
    return status ? ac_fail(status, "kernel %s: %s", launch->name, ac_error_message()) : AC_OK;
}

ac_status ac_cl_run(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z)
{
    return blame_kernel(launch, run(launch, (int64_t[]){x, y, z}, NULL));
}

ac_status ac_cl_run_groups(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z)
{
    return blame_kernel(launch, run(launch, (int64_t[]){x, y, z}, launch->group));
}

ac_status ac_cl_run_loop(ac_cl_launch *launch, const ac_loop *loop, int width)
{
    int64_t length = loop->shape[loop->rank - 1];
    return ac_cl_run(launch, ac_divide_up(length, width), ac_loop_size(loop) / ac_max(length, 1),
                     1);
}
