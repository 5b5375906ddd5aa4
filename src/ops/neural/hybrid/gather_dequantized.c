#include "ops/neural/hybrid/gather_dequantized.h"

static const ac_field fields[] = {
    AC_INT_FIELD(ac_gather_dequantized_params, bits, 0, 8),
    AC_SIZE_FIELD(ac_gather_dequantized_params, block_size),
    AC_SIZE_FIELD(ac_gather_dequantized_params, depth),
    {0},
};

ac_hybrid_sizes ac_gathered_sizes_of(const ac_call *call)
{
    const ac_gather_dequantized_params *params = call->params;
    const int64_t *shape = call->inputs[AC_WEIGHTS].info.shape;
    int64_t depth = params->depth ? params->depth : shape[1] * (params->bits == 4 ? 2 : 1);
    return ac_hybrid_sizes_from(ac_tensor_info_elements(&call->inputs[AC_GATHERED_INDICES].info),
                                shape[0], depth, params->block_size, params->bits);
}

static ac_status infer(ac_call *call)
{
    const ac_gather_dequantized_params *params = call->params;
    const ac_tensor_info *indices = &call->inputs[AC_GATHERED_INDICES].info;
    AC_TRY(ac_expect_type(call, AC_GATHERED_INDICES, AC_TYPES(S32) | AC_TYPES(S64)));
    if (indices->rank == AC_MAX_RANK)
        return AC_INVALID("indices have %d axes, which leaves none for a row", indices->rank);
    AC_TRY(ac_hybrid_expect_format(call, params->bits, params->block_size));
    if (call->inputs[AC_WEIGHTS].info.shape[1] > AC_MAX_PARAMETER)
        return AC_UNSUPPORTED("weights have more than %d bytes in a row", AC_MAX_PARAMETER);
    ac_hybrid_sizes sizes = ac_gathered_sizes_of(call);
    AC_TRY(ac_hybrid_expect_tables(call, sizes));

    ac_list shape = ac_tensor_info_shape(indices);
    shape.values[shape.count++] = sizes.depth;
    call->outputs[0].info = ac_array_info(AC_TYPE_F32, shape);
    return AC_OK;
}

static const ac_implementation *const implementations[] = {
    &ac_gather_dequantized_cpu, AC_OPENCL(&ac_gather_dequantized_cl), NULL};

#define DESCRIPTOR                                                                                 \
    .name = "gather_dequantized", .inputs = "indices weights scales zero_points?",                 \
    .outputs = "dst", .fields = fields, .infer = infer, .implementations = implementations

const ac_operator ac_op_gather_dequantized = {DESCRIPTOR};
const ac_operator ac_op_gather_dequantized_from_start = {DESCRIPTOR, .variant = 1};

ac_status ac_gather_dequantized_configure(ac_tensor *indices, ac_tensor *weights, ac_tensor *scales,
                                          ac_tensor *zero_points, ac_tensor *dst,
                                          const ac_gather_dequantized_params *params,
                                          ac_function **function)
{
    return ac_configure(&ac_op_gather_dequantized,
                        AC_TENSORS(indices, weights, scales, zero_points), AC_TENSORS(dst), params,
                        function);
}
