/* Hands a launch to the driver: its kernel, its arguments and the shape of its work-groups. */
#include "backends/opencl/tuner.h"

/* Some drivers start nothing until they are flushed, and a flush for each kernel is slow. */
enum { LAUNCHES_PER_FLUSH = 16 };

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

ac_status ac_cl_enqueue(ac_cl_context *cl, const ac_cl_built_kernel *kernel, const size_t *grid,
                        const size_t *local, cl_event *event)
{
    size_t global[3];
    for (int axis = 0; axis < 3; axis++)
        global[axis] = (size_t)ac_round_up(grid[axis], local[axis]);
    return AC_CL(&cl->driver, clEnqueueNDRangeKernel, cl->handles.queue, kernel->handle, 3, NULL,
                 global, local, 0, NULL, event);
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
    cl_event *event;
    if (!group)
        AC_TRY(ac_cl_choose_local_size(cl, launch, kernel, grid, local));
    AC_TRY(ac_cl_event_slot(cl, &event));
    AC_TRY(ac_cl_enqueue(cl, kernel, grid, group ? group : local, event));
    cl->unflushed = (cl->unflushed + 1) % LAUNCHES_PER_FLUSH;
    return cl->unflushed ? AC_OK : AC_CL(&cl->driver, clFlush, cl->handles.queue);
}
