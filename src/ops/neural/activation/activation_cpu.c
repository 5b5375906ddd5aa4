#include "backends/cpu/elementwise.h"
#include "ops/neural/activation/activation.h"

static ac_status run(const ac_call *call)
{
    ac_activation activation = ac_activation_resolved(*(const ac_activation *)call->params);
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_activations)->of[activation.kind],
        .params = &activation,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
        .result_type = AC_TYPE_F32,
        .source_types = {AC_TYPE_F32},
        .cost = activation.kind > AC_ACTIVATION_LEAKY_RELU ? 16 : 0,
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_activation_cpu = {
    .name = "elementwise",
    .f16 = AC_F16_TOO,
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .run = run,
};
