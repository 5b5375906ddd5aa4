/* Times work by the device's own clock: the sum over the commands that it enqueues. */
#include "backends/opencl/context.h"
#include "base/clock.h"

ac_status ac_cl_event_slot(ac_cl_context *cl, cl_event **slot)
{
    *slot = NULL;
    if (cl->timers == 0 || !cl->is_profiling)
        return AC_OK;
    *slot = ac_vector_append(&cl->base.options.allocator, &cl->events, sizeof **slot);
    return *slot ? AC_OK : AC_ERROR_OUT_OF_MEMORY;
}

static ac_status add_durations(const ac_cl_context *cl, int first, double *ms)
{
    const ac_cl_driver *driver = &cl->driver;
    const cl_event *events = cl->events.items;
    *ms = 0;
    for (int i = first; i < cl->events.count; i++) {
        cl_event event = events[i];
        cl_ulong start, end;
        AC_TRY(AC_CL(driver, clWaitForEvents, 1, &event));
        AC_TRY(
            AC_CL_GET(driver, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, &start));
        AC_TRY(AC_CL_GET(driver, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, &end));
        *ms += (double)(end - start) * 1e-6;
    }
    return AC_OK;
}

static ac_status measure(ac_cl_context *cl, ac_status (*work)(void *), void *argument, double *ms)
{
    if (cl->is_profiling) {
        int first = cl->events.count;
        AC_TRY(work(argument));
        return add_durations(cl, first, ms);
    }
    /* Not ac_context_wait(), which would add the saving of the program cache to the time. */
    AC_TRY(AC_CL(&cl->driver, clFinish, cl->handles.queue));
    double start = ac_clock_ms();
    AC_TRY(work(argument));
    AC_TRY(AC_CL(&cl->driver, clFinish, cl->handles.queue));
    *ms = ac_clock_ms() - start;
    return AC_OK;
}

/* The lock keeps other threads' launches out of the sum. */
ac_status ac_cl_time(ac_context *context, ac_status (*work)(void *), void *argument, double *ms)
{
    ac_cl_context *cl = ac_cl_context_of(context);
    pthread_mutex_lock(&cl->lock);
    cl->timers++;
    ac_status status = measure(cl, work, argument, ms);
    cl->timers--;
    while (cl->timers == 0 && cl->events.count > 0) {
        cl_event event = ((cl_event *)cl->events.items)[--cl->events.count];
        if (event)
            cl->driver.clReleaseEvent(event);
    }
    pthread_mutex_unlock(&cl->lock);
    return status;
}
