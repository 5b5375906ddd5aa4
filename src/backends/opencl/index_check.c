#include "backends/opencl/index_check.h"

#include "backends/opencl/context.h"
#include "runtime/bad_index.h"

#include <string.h>

static ac_status find_record(ac_cl_context *cl, ac_address *record)
{
    ac_cl_index_check *check = &cl->index_check;
    pthread_mutex_lock(&cl->lock);
    ac_status status = check->record ? AC_OK
                                     : cl->base.backend->allocate(&cl->base, sizeof check->copy,
                                                                  true, &check->record);
    *record = (ac_address){.buffer = check->record};
    pthread_mutex_unlock(&cl->lock);
    return status;
}

ac_status ac_cl_run_checking_indices(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z)
{
    const ac_call *call = launch->call;
    ac_cl_context *cl = ac_cl_context_of(call->context);
    ac_address record;
    AC_TRY(find_record(cl, &record));
    char name[sizeof cl->index_check.copy.function] = {0};
    memcpy(name, call->op->name, strnlen(call->op->name, sizeof name));
    ac_cl_buffer(launch, record);
    ac_cl_bytes(launch, name, sizeof name);
    ac_status status = ac_cl_run(launch, x, y, z);
    if (!call->rehearsal) /* only now, or another thread could read the record too early */
        cl->index_check.is_due = true;
    return status;
}

static ac_status report(const ac_cl_bad_index *found)
{
    ac_status status = ac_bad_index(found->index, found->axis, found->size);
    return ac_fail(status, "an earlier run of %.*s: %s", (int)sizeof found->function,
                   found->function, ac_error_message());
}

/* The queue is in order, so the copy is there when the blocking call returns. */
static ac_status fetch_record(ac_cl_context *cl, ac_status (*block)(void *), void *argument)
{
    ac_cl_index_check *check = &cl->index_check;
    const cl_uint zero = 0;
    AC_TRY(AC_CL(&cl->driver, clEnqueueReadBuffer, cl->handles.queue, check->record, CL_FALSE, 0,
                 sizeof check->copy, &check->copy, 0, NULL, NULL));
    AC_TRY(block(argument));
    return check->copy.is_taken
               ? AC_CL(&cl->driver, clEnqueueFillBuffer, cl->handles.queue, check->record, &zero,
                       sizeof zero, 0, sizeof check->copy, 0, NULL, NULL)
               : AC_OK;
}

ac_status ac_cl_wait_checking_indices(ac_context *context, ac_status (*block)(void *),
                                      void *argument)
{
    ac_cl_context *cl = ac_cl_context_of(context);
    ac_cl_index_check *check = &cl->index_check;
    pthread_mutex_lock(&check->lock);
    if (!atomic_exchange(&check->is_due, false)) {
        pthread_mutex_unlock(&check->lock);
        return block(argument);
    }
    ac_status status = fetch_record(cl, block, argument);
    if (status != AC_OK)
        check->is_due = true;
    else if (check->copy.is_taken)
        status = report(&check->copy);
    pthread_mutex_unlock(&check->lock);
    return status;
}
