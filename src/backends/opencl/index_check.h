/* How a kernel that takes indices as data fails its run. index_check.cl has the kernel's half.
 *
 * A run only enqueues, so the first work-item to meet a bad index leaves a record in a small buffer
 * of the context. The next wait queues a read of that record before it blocks, which costs no
 * second wait, and then fails with what the record says. */
#pragma once

#include "backends/opencl/launch.h"

/* As ac_cl_run(), for a kernel whose last argument is INDEX_CHECK. */
ac_status ac_cl_run_checking_indices(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z);

/* Makes a blocking call that waits for all that is enqueued. Fails if that does, or if a kernel has
 * met a bad index since the last such failure. */
ac_status ac_cl_wait_checking_indices(ac_context *context, ac_status (*block)(void *),
                                      void *argument);
