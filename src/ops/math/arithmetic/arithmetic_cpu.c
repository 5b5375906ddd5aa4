#include "ops/math/arithmetic/arithmetic.h"

static ac_status run(const ac_call *call)
{
    const ac_arithmetic_params *params = call->params;
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_arithmetic_table)->f32[call->op->variant],
        .activation = params->activation,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_arithmetic_cpu = {
    .name = "elementwise",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .run = run,
};
