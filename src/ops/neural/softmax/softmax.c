#include "ops/neural/softmax/quantized_softmax.h"

#include <math.h>

static const ac_field fields[] = {
    AC_LIST_FIELD(ac_softmax_params, axis),
    AC_FLOAT_FIELD(ac_softmax_params, beta),
    AC_END_OF_ALL_MEMBERS,
};

ac_softmax_problem ac_softmax_problem_of(const ac_call *call)
{
    const ac_softmax_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int axis = 0;
    ac_resolve_one_axis(&call->inputs[0].info, &params->axis, &axis);
    return (ac_softmax_problem){
        .outer = (size_t)ac_info_extent(src, 0, axis),
        .length = (size_t)src->shape[axis],
        .inner = (size_t)ac_info_extent(src, axis + 1, src->rank),
        .beta = params->beta != 0 ? params->beta : 1,
        .logarithm = call->op->variant == AC_LOG_SOFTMAX,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_softmax_params *params = call->params;
    int axis;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES | AC_ASYMMETRIC8_TYPES));
    AC_TRY(ac_resolve_one_axis(&call->inputs[0].info, &params->axis, &axis));
    if (params->beta < 0)
        return AC_INVALID("beta is negative: %g", params->beta);
    if (isinf(params->beta))
        return AC_INVALID("beta is infinite");
    ac_tensor_info usual = ac_info_like(&call->inputs[0].info);
    if (ac_is_quantized(&usual))
        usual.quantization = call->op->variant == AC_SOFTMAX
                                 ? ac_quantization_over(usual.type, 0, 1)
                                 : ac_quantization_over(usual.type, -16, 0);
    return ac_infer_layer_output(call, usual, AC_ASYMMETRIC8_TYPES);
}

static const ac_implementation *const implementations[] = {
    &ac_softmax_cpu, &ac_quantized_softmax_cpu, AC_OPENCL(&ac_quantized_softmax_cl),
    AC_OPENCL(&ac_softmax_cl), NULL};

#define SOFTMAX(function_name, kind, more_traits)                                                  \
    const ac_operator ac_op_##function_name = {                                                    \
        .name = #function_name,                                                                    \
        .inputs = "src",                                                                           \
        .outputs = "dst",                                                                          \
        .fields = fields,                                                                          \
        .traits = AC_TRAIT_IN_PLACE | (more_traits),                                               \
        .variant = (kind),                                                                         \
        .infer = infer,                                                                            \
        .implementations = implementations,                                                        \
    }

SOFTMAX(softmax, AC_SOFTMAX, AC_TRAIT_FOLLOWS_F16);
SOFTMAX(log_softmax, AC_LOG_SOFTMAX, 0);

ac_status ac_softmax_configure(ac_tensor *src, ac_tensor *dst, const ac_softmax_params *params,
                               ac_function **function)
{
    return ac_configure(&ac_op_softmax, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

ac_status ac_log_softmax_configure(ac_tensor *src, ac_tensor *dst, const ac_softmax_params *params,
                                   ac_function **function)
{
    return ac_configure(&ac_op_log_softmax, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
