#include "ops/tensor/indexing/indexing.h"

static const ac_field fields[] = {
    AC_BOOL_FIELD(ac_triangle_params, upper),
    AC_INT_FIELD(ac_triangle_params, diagonal, -AC_MAX_PARAMETER, AC_MAX_PARAMETER),
    AC_END_OF_ALL_MEMBERS,
};

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    if (src->rank < 2)
        return AC_INVALID("src is %s, but must have at least two axes", ac_describe(src).text);
    if (src->quantization.zero_point != 0)
        return AC_UNSUPPORTED("src has zero point %d, but must have none",
                              src->quantization.zero_point);
    return ac_infer_moved(call, 0, 0, ac_tensor_info_shape(src));
}

const ac_operator ac_op_triangle = {
    .name = "triangle",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_triangle_cpu, AC_OPENCL(&ac_triangle_cl)),
};

ac_status ac_triangle_configure(ac_tensor *src, ac_tensor *dst, const ac_triangle_params *params,
                                ac_function **function)
{
    return ac_configure(&ac_op_triangle, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
