#include "ops/math/complex/complex.h"

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *a = &call->inputs[0].info, *b = &call->inputs[1].info;
    AC_TRY(ac_expect_values(call, 0, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_values(call, 1, AC_FLOAT_TYPES));
    bool in_channels = a->channels == 2 && b->channels == 2;
    bool in_last_axis = a->channels == 1 && a->rank && a->shape[a->rank - 1] == 2 &&
                        b->channels == 1 && b->rank && b->shape[b->rank - 1] == 2;
    if (!in_channels && !in_last_axis)
        return AC_INVALID("a is %s and b is %s, but both need two channels, or a last axis of 2",
                          ac_describe(a).text, ac_describe(b).text);
    call->outputs[0].info = ac_info_like(a);
    return ac_broadcast(&call->outputs[0].info, b);
}

ac_operand ac_complex_as_pairs(const ac_operand *operand)
{
    ac_operand pairs = *operand;
    pairs.info.rank -= operand->info.channels == 1;
    pairs.info.channels = 1;
    pairs.info.type = AC_TYPE_U64;
    return pairs;
}

const ac_operator ac_op_complex_pixel_wise_multiplication = {
    .name = "complex_pixel_wise_multiplication",
    .inputs = "a b",
    .outputs = "dst",
    .traits = AC_TRAIT_IN_PLACE,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_complex_cpu, AC_OPENCL(&ac_complex_cl)),
};

ac_status ac_complex_pixel_wise_multiplication_configure(ac_tensor *a, ac_tensor *b, ac_tensor *dst,
                                                         ac_function **function)
{
    return ac_configure(&ac_op_complex_pixel_wise_multiplication, AC_TENSORS(a, b), AC_TENSORS(dst),
                        NULL, function);
}
