#include "ops/neural/quantization/dynamic_quantization.h"

static ac_status infer(ac_call *call)
{
    AC_TRY(ac_expect_type(call, 0, AC_TYPES(F32)));
    call->outputs[AC_DYNAMIC_BYTES].info = ac_info_retyped(&call->inputs[0].info, AC_TYPE_U8);
    call->outputs[AC_DYNAMIC_SCALE].info = ac_array_info(AC_TYPE_F32, (ac_list){0});
    call->outputs[AC_DYNAMIC_ZERO_POINT].info = ac_array_info(AC_TYPE_U8, (ac_list){0});
    return AC_OK;
}

const ac_operator ac_op_dynamic_quantization = {
    .name = "dynamic_quantization",
    .inputs = "src",
    .outputs = "dst scale zero_point",
    .traits = AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_dynamic_quantization_cpu, AC_OPENCL(&ac_dynamic_quantization_cl)),
};

ac_status ac_dynamic_quantization_configure(ac_tensor *src, ac_tensor *dst, ac_tensor *scale,
                                            ac_tensor *zero_point, ac_function **function)
{
    return ac_configure(&ac_op_dynamic_quantization, AC_TENSORS(src),
                        AC_TENSORS(dst, scale, zero_point), NULL, function);
}
