#include "backends/opencl/elementwise.h"
#include "ops/vision/polar/polar.h"

extern const ac_cl_source ac_cl_polar;

static ac_status run(const ac_call *call)
{
    static const char *const kernels[] = {"norm_l1", "norm_l2", "signed_phase", "unsigned_phase"};
    ac_cl_elementwise_work work = {
        .source = &ac_cl_polar,
        .kernel = kernels[ac_polar_of(call)],
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_polar_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
