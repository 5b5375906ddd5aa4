#include "backends/opencl/stencil.h"
#include "ops/vision/filter/filter.h"

extern const ac_cl_source ac_cl_filter;

static ac_status run(const ac_call *call)
{
    const ac_filter_params *params = call->params;
    ac_cl_launch launch = ac_cl_start_stencil(call, &ac_cl_filter, call->op->name, params->border,
                                              params->border_value);
    return ac_cl_run_stencil(&launch);
}

const ac_implementation ac_gaussian5x5_cl = {
    .name = "stencil",
    .target = AC_TARGET_OPENCL,
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .run = run,
};
