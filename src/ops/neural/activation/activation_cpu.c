#include "backends/cpu/f16.h"
#include "ops/neural/activation/activation.h"

static ac_elementwise_kernel *kernel_of(const ac_call *call)
{
    ac_activation_kind kind = ((const ac_activation *)call->params)->kind;
    return call->extensions & AC_FP16 ? AC_KERNEL(call, ac_f16_elementwise)->activations[kind]
                                      : AC_KERNEL(call, ac_activations)->of[kind];
}

static const char *plan_f16(ac_call *call)
{
    const char *reason = ac_f16_declines(call);
    return reason || kernel_of(call) ? reason : "this curve needs F32";
}

static ac_status run(const ac_call *call)
{
    ac_activation activation = ac_activation_resolved(*(const ac_activation *)call->params);
    ac_data_type type = call->extensions & AC_FP16 ? AC_TYPE_F16 : AC_TYPE_F32;
    ac_elementwise work = {
        .kernel = kernel_of(call),
        .params = &activation,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
        .result_type = type,
        .source_types = {type},
        .cost = activation.kind > AC_ACTIVATION_LEAKY_RELU ? 16 : 0,
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

#define ANY_TYPE .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY}, .run = run

const ac_implementation ac_activation_cpu = {.name = "elementwise", .f16 = AC_F16_TOO, ANY_TYPE};
const ac_implementation ac_activation_f16_cpu = {
    .name = "f16_elementwise", .f16 = AC_F16_ONLY, .plan = plan_f16, ANY_TYPE};
