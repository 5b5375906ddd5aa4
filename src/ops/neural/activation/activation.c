#include "ops/neural/activation/activation.h"

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_activation, kind, ac_activation_names),
    AC_FLOAT_FIELD(ac_activation, a),
    AC_FLOAT_FIELD(ac_activation, b),
    {0},
};

static ac_status infer(ac_call *call)
{
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return ac_expect_type(call, 0, AC_FLOAT_TYPES);
}

const ac_operator ac_op_activation = {
    .name = "activation",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_activation),
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_activation_cpu, AC_OPENCL(&ac_activation_cl)),
};

ac_status ac_activation_configure(ac_tensor *src, ac_tensor *dst, const ac_activation *activation,
                                  ac_function **function)
{
    return ac_configure(&ac_op_activation, AC_TENSORS(src), AC_TENSORS(dst), activation, function);
}
