#include "backends/opencl/elementwise.h"
#include "ops/math/select/select.h"

extern const ac_cl_source ac_cl_select;

static ac_status run(const ac_call *call)
{
    ac_cl_elementwise_work work = {
        .source = &ac_cl_select,
        .kernel = "choose",
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1], &call->inputs[2]},
        .ints = {(int32_t)ac_select_bits(call->outputs[0].info.type)},
        .any_types = true,
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_select_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
