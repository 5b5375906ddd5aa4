#include "ops/math/cast/cast.h"

static const char *plan(ac_call *call)
{
    ac_conversion conversion = ac_cast_conversion(call);
    if (conversion.from == conversion.to)
        call->code = AC_MIXED_CODE;
    else if (!ac_has_lanes(conversion.from) || !ac_has_lanes(conversion.to))
        call->code = AC_SCALAR_CODE;
    return NULL;
}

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
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = plan,
    .run = run,
};
