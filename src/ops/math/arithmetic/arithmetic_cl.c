#include "backends/opencl/elementwise.h"
#include "ops/math/arithmetic/arithmetic.h"

extern const ac_cl_source ac_cl_arithmetic;

static ac_status run(const ac_call *call)
{
    const ac_arithmetic_params *params = call->params;
    ac_cl_elementwise_work work = {
        .source = &ac_cl_arithmetic,
        .kernel = call->op->name,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
        .activation = params->activation,
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_arithmetic_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .run = run,
};
