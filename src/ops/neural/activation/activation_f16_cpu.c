#include "backends/cpu/f16.h"
#include "ops/neural/activation/activation.h"

static ac_elementwise_kernel *kernel_of(const ac_call *call)
{
    const ac_f16_elementwise_kernels *kernels = AC_KERNEL(call, ac_f16_elementwise);
    return kernels->activations[((const ac_activation *)call->params)->kind];
}

static const char *plan(ac_call *call)
{
    const char *reason = ac_f16_declines(call);
    return reason || kernel_of(call) ? reason : "this curve needs F32";
}

static ac_status run(const ac_call *call)
{
    ac_activation activation = ac_activation_resolved(*(const ac_activation *)call->params);
    ac_elementwise_run(call,
                       &(ac_elementwise){kernel_of(call), &activation, .dst = &call->outputs[0],
                                         .sources = {&call->inputs[0]}});
    return AC_OK;
}

const ac_implementation ac_activation_f16_cpu = {
    .name = "f16_elementwise",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .f16 = AC_F16_ONLY,
    .plan = plan,
    .run = run,
};
