#include "ops/neural/gemm/gemm.h"
#include "ops/neural/gemm/quantized_product.h"

static const ac_field fields[] = {
    AC_ACTIVATION_FIELDS(ac_fully_connected_params), AC_SUM_FIELDS(ac_fully_connected_params), {0}};

static ac_status infer(ac_call *call)
{
    const ac_fully_connected_params *params = call->params;
    AC_TRY(ac_expect_weighted_types(call, params->activation));
    AC_TRY(ac_expect_rank(call, AC_WEIGHTS, 2));
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    int64_t outputs = weights->shape[0], depth = weights->shape[1];

    ac_list shape = ac_tensor_info_shape(src);
    if (src->rank == 0 || src->shape[src->rank - 1] != depth) {
        if (src->rank < 3 || ac_info_extent(src, 1, src->rank) != depth)
            return AC_INVALID("weights %s take %" PRId64 " values, which src %s does not have",
                              ac_describe_shape(weights).text, depth, ac_describe_shape(src).text);
        shape.count = 2;
    }
    shape.values[shape.count - 1] = outputs;
    call->operations = 2.0 * (double)ac_tensor_info_elements(src) * (double)outputs;
    AC_TRY(ac_infer_weighted_output(call, ac_info_reshaped(src, shape), outputs));
    return ac_expect_like(call, AC_RESIDUAL, &call->outputs[0].info);
}

const ac_operator ac_op_fully_connected = {
    .name = "fully_connected",
    .inputs = "src weights bias? residual?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_WEIGHTED | AC_TRAIT_CHANNEL_SCALES | AC_TRAIT_PRODUCT,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &ac_fully_connected_f16_cpu, &ac_fully_connected_cpu, &ac_fully_connected_int8_cpu,
        AC_OPENCL(&ac_quantized_product_cl), AC_OPENCL(&ac_fully_connected_packed_cl),
        AC_OPENCL(&ac_fully_connected_cl)),
};

ac_status ac_fully_connected_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *bias,
                                       ac_tensor *residual, ac_tensor *dst,
                                       const ac_fully_connected_params *params,
                                       ac_function **function)
{
    return ac_configure(&ac_op_fully_connected, AC_TENSORS(src, weights, bias, residual),
                        AC_TENSORS(dst), params, function);
}
