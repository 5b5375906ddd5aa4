#include "ops/vision/polar/polar.h"

static ac_status run(const ac_call *call)
{
    const ac_polar_kernels *kernels = AC_KERNEL(call, ac_polar_table);
    bool is_short = call->inputs[0].info.type == AC_TYPE_S16;
    ac_elementwise work = {
        .kernel = (is_short ? kernels->s16 : kernels->s32)[ac_polar_of(call)],
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_polar_cpu = {
    .name = "elementwise",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
