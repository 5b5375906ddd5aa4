/* The host's side of neighbourhood functions; stencil.cl shows a kernel. */
#pragma once

#include "backends/opencl/launch.h"

/* Passes input 0 as STENCIL, and then each output as an IMAGE. All have AC_STRIDES_ROWS and one
 * size. Further arguments may follow. */
ac_cl_launch ac_cl_start_stencil(const ac_call *call, const ac_cl_source *source, const char *name,
                                 ac_border border, double border_value);

ac_status ac_cl_run_stencil(ac_cl_launch *launch);
