#include "backends/opencl/elementwise.h"
#include "ops/neural/activation/activation.h"

extern const ac_cl_source ac_cl_affine;

static ac_status run(const ac_call *call)
{
    ac_cl_elementwise_work work = {
        .source = &ac_cl_affine,
        .kernel = "activate_only",
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
        .activation = *(const ac_activation *)call->params,
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_activation_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
