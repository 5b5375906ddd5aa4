#include "core/activation.h"
#include "ops/neural/hybrid/hybrid.h"

enum { BLOCK_STEP = 16 };

static const char *const row_names[] = {"f32", "by_tensor", "symmetric", "asymmetric", "by_block"};

static const ac_field fields[] = {
    AC_INT_FIELD(ac_hybrid_fully_connected_params, bits, 0, 8),
    AC_SIZE_FIELD(ac_hybrid_fully_connected_params, block_size),
    AC_ENUM_FIELD(ac_hybrid_fully_connected_params, rows, row_names),
    AC_ACTIVATION_FIELDS(ac_hybrid_fully_connected_params),
    {0},
};

ac_hybrid_sizes ac_hybrid_sizes_from(int64_t rows, int64_t columns, int64_t depth, int block_size,
                                     int bits)
{
    int64_t block = block_size ? block_size : ac_max(depth, 1);
    return (ac_hybrid_sizes){
        .rows = rows,
        .columns = columns,
        .depth = depth,
        .block_size = block,
        .blocks = ac_max(ac_divide_up(depth, block), 1),
        .bits = bits ? bits : 8,
    };
}

ac_hybrid_sizes ac_hybrid_sizes_of(const ac_call *call)
{
    const ac_hybrid_fully_connected_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    return ac_hybrid_sizes_from(ac_info_extent(src, 0, src->rank - 1),
                                call->inputs[AC_WEIGHTS].info.shape[0], src->shape[src->rank - 1],
                                params->block_size, params->bits);
}

ac_status ac_hybrid_expect_format(const ac_call *call, int bits, int block_size)
{
    if (bits % 4)
        return AC_INVALID("bits is %d, but must be 4 or 8", bits);
    if (block_size % BLOCK_STEP)
        return AC_INVALID("block_size is %d, but must be a multiple of %d", block_size, BLOCK_STEP);
    AC_TRY(ac_expect_type(call, AC_WEIGHTS, AC_TYPES(U8) | AC_TYPES(S8)));
    return ac_expect_rank(call, AC_WEIGHTS, 2);
}

/* `count` values for each column, or a single one for all. */
static ac_status expect_table(const ac_call *call, int index, int64_t columns, int64_t count)
{
    const ac_tensor_info *info = &call->inputs[index].info;
    if (!call->inputs[index].present || (info->rank < 2 && ac_tensor_info_elements(info) == 1))
        return AC_OK;
    if ((info->rank == 2 ? info->shape[1] == count : info->rank == 1 && count == 1) &&
        info->shape[0] == columns)
        return AC_OK;
    return AC_INVALID("%s is %s, but must be [%" PRId64 ",%" PRId64 "] or a single value",
                      ac_operand_name_at(call->op->inputs, index).text,
                      ac_describe_shape(info).text, columns, count);
}

ac_status ac_hybrid_expect_tables(const ac_call *call, ac_hybrid_sizes sizes)
{
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    int in_byte = 8 / sizes.bits;
    int64_t bytes = ac_divide_up(sizes.depth, in_byte);
    if (weights->shape[1] != bytes &&
        weights->shape[1] != ac_divide_up(sizes.blocks * sizes.block_size, in_byte))
        return AC_INVALID("weights are %s, but a depth of %" PRId64 " needs %" PRId64
                          " bytes in each of their rows at %d bits",
                          ac_describe_shape(weights).text, sizes.depth, bytes, sizes.bits);
    AC_TRY(ac_expect_type(call, AC_HYBRID_SCALES, AC_TYPES(F32) | AC_TYPES(F16)));
    AC_TRY(expect_table(call, AC_HYBRID_SCALES, sizes.columns, sizes.blocks));
    AC_TRY(ac_expect_type(call, AC_HYBRID_ZERO_POINTS, 1u << weights->type));
    return expect_table(call, AC_HYBRID_ZERO_POINTS, sizes.columns,
                        ac_divide_up(sizes.blocks, in_byte));
}

static ac_status infer(ac_call *call)
{
    const ac_hybrid_fully_connected_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    AC_TRY(ac_hybrid_expect_format(call, params->bits, params->block_size));
    AC_TRY(ac_expect_type(call, AC_SRC, AC_TYPES(F32)));
    if (src->rank == 0)
        return AC_INVALID("src is a scalar, but must have an axis");
    ac_hybrid_sizes sizes = ac_hybrid_sizes_of(call);
    AC_TRY(ac_hybrid_expect_tables(call, sizes));
    AC_TRY(ac_expect_vector(call, AC_HYBRID_BIAS, AC_TYPE_F32, sizes.columns));

    ac_list shape = ac_tensor_info_shape(src);
    shape.values[shape.count - 1] = sizes.columns;
    call->outputs[0].info = ac_info_reshaped(src, shape);
    call->operations = 2.0 * (double)ac_tensor_info_elements(src) * (double)sizes.columns;
    return ac_expect_like(call, AC_HYBRID_RESIDUAL, &call->outputs[0].info);
}

const ac_operator ac_op_hybrid_fully_connected = {
    .name = "hybrid_fully_connected",
    .inputs = "src weights scales zero_points? bias? residual?",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_hybrid_fully_connected_cpu,
                                          AC_OPENCL(&ac_hybrid_fully_connected_cl)),
};

ac_status ac_hybrid_fully_connected_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *scales,
                                              ac_tensor *zero_points, ac_tensor *bias,
                                              ac_tensor *residual, ac_tensor *dst,
                                              const ac_hybrid_fully_connected_params *params,
                                              ac_function **function)
{
    return ac_configure(&ac_op_hybrid_fully_connected,
                        AC_TENSORS(src, weights, scales, zero_points, bias, residual),
                        AC_TENSORS(dst), params, function);
}
