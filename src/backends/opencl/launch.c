/* The grid of a launch, and what operators ask of the device. Nothing here links the loader, of
 * whose dlopen() a static program would be warned. */
#include "backends/opencl/context.h"
#include "backends/opencl/real.h"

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
    ac_status status = cl->submit(cl, launch, grid, group);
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

static int fit_group(ac_cl_launch *launch)
{
    ac_cl_context *cl = ac_cl_context_of(launch->call->context);
    pthread_mutex_lock(&cl->lock);
    if (launch->status == AC_OK)
        launch->status = cl->fit_group(cl, launch);
    pthread_mutex_unlock(&cl->lock);
    return (int)launch->group[0];
}

int ac_cl_group_size(ac_cl_launch *launch)
{
    const size_t *group = launch->group;
    bool is_usual = group[0] == AC_CL_GROUP_SIZE && group[1] * group[2] == 1;
    return is_usual ? fit_group(launch) : (int)group[0];
}

bool ac_cl_takes_group(const ac_cl_launch *launch)
{
    ac_cl_launch trial = *launch;
    return fit_group(&trial) == (int)launch->group[0];
}

ac_status ac_cl_run_groups(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z)
{
    if (x > 0 && y > 0 && z > 0)
        ac_cl_group_size(launch);
    return blame_kernel(launch, run(launch, (int64_t[]){x, y, z}, launch->group));
}

ac_status ac_cl_run_loop(ac_cl_launch *launch, const ac_loop *loop, int width)
{
    int64_t length = loop->shape[loop->rank - 1];
    return ac_cl_run(launch, ac_divide_up(length, width), ac_loop_size(loop) / ac_max(length, 1),
                     1);
}

bool ac_cl_computes_halves(const ac_call *call, ac_data_type type)
{
    return type == AC_TYPE_F16 && ac_cl_context_of(call->context)->has_half_arithmetic;
}

const ac_cl_device *ac_cl_device_of(const ac_call *call)
{
    return &ac_cl_context_of(call->context)->device;
}
