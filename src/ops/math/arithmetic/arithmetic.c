#include "ops/math/arithmetic/arithmetic.h"

static const ac_field fields[] = {AC_ACTIVATION_FIELDS(ac_arithmetic_params), {0}};

static ac_status infer(ac_call *call)
{
    AC_TRY(ac_expect_type(call, 0, AC_TYPES(F32)));
    AC_TRY(ac_expect_type(call, 1, AC_TYPES(F32)));
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return ac_broadcast(&call->outputs[0].info, &call->inputs[1].info);
}

const ac_operator ac_op_arithmetic_addition = {
    .name = "arithmetic_addition",
    .inputs = "a b",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_arithmetic_params),
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .variant = AC_ADD,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_arithmetic_cpu, AC_OPENCL(&ac_arithmetic_cl)),
};

ac_status ac_arithmetic_addition_configure(ac_tensor *a, ac_tensor *b, ac_tensor *dst,
                                           const ac_arithmetic_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_arithmetic_addition, AC_TENSORS(a, b), AC_TENSORS(dst), params,
                        function);
}
