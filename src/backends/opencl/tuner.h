/* Chooses the shape of a launch's work-groups. Every call needs the context's lock. */
#pragma once

#include "backends/opencl/programs.h"

/* From the tuner's file, or by trying shapes if the context tunes, or else by rule. The kernel's
 * arguments are set, and every buffer is as it was when this returns. */
ac_status ac_cl_choose_local_size(ac_cl_context *cl, const ac_cl_launch *launch,
                                  ac_cl_built_kernel *kernel, const size_t *grid, size_t *local);

/* Enqueues a kernel on the grid, rounded up to whole work-groups, and in parts if it is long. This
 * is a trial, whose time does not count towards ac_cl_time(). */
ac_status ac_cl_enqueue_trial(ac_cl_context *cl, const ac_cl_launch *launch,
                              const ac_cl_built_kernel *kernel, const size_t *grid,
                              const size_t *local);
