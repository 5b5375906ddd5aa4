#include "ops/math/complex/angle.h"

#include "ops/math/complex/complex.h"

static ac_status infer(ac_call *call)
{
    AC_TRY(ac_expect_same_floats(call, 0));
    AC_TRY(ac_expect_same_floats(call, 1));
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return ac_broadcast(&call->outputs[0].info, &call->inputs[1].info);
}

static uint32_t sensitive_inputs(const ac_operator *op, const void *params)
{
    (void)op, (void)params;
    return 1 << 0 | 1 << 1;
}

const ac_operator ac_op_angle = {
    .name = "angle",
    .inputs = "y x",
    .outputs = "dst",
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .sensitive_inputs = sensitive_inputs,
    .implementations = AC_IMPLEMENTATIONS(&ac_angle_cpu, AC_OPENCL(&ac_angle_cl)),
};
