#include "ops/math/cast/cast.h"

static ac_status run(const ac_call *call)
{
    ac_conversion conversion = ac_cast_conversion(call);
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_convert),
        .params = &conversion,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_cast_cpu = {
    .name = "elementwise",
    .f16 = AC_F16_TOO,
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .run = run,
};
