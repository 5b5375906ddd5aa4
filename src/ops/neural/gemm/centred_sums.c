#include "ops/neural/gemm/centred_sums.h"

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *a = &call->inputs[AC_CENTRED_A].info;
    const ac_tensor_info *b = &call->inputs[AC_CENTRED_B].info;
    const ac_operand *b_zero_points = &call->inputs[AC_CENTRED_B_ZERO_POINTS];
    AC_TRY(ac_expect_type(call, AC_CENTRED_A, AC_TYPES(U8) | AC_TYPES(S8)));
    AC_TRY(ac_expect_type(call, AC_CENTRED_B, AC_TYPES(U8) | AC_TYPES(S8)));
    AC_TRY(ac_expect_type(call, AC_CENTRED_A_ZERO_POINT, 1u << a->type));
    AC_TRY(ac_expect_type(call, AC_CENTRED_B_ZERO_POINTS, 1u << b->type));
    AC_TRY(ac_expect_rank(call, AC_CENTRED_B, 2));
    if (a->rank == 0 || a->shape[a->rank - 1] != b->shape[0] ||
        ac_tensor_info_elements(&call->inputs[AC_CENTRED_A_ZERO_POINT].info) != 1)
        return AC_INVALID("a %s does not suit b %s, or has several zero points",
                          ac_describe_shape(a).text, ac_describe_shape(b).text);
    if (ac_tensor_info_elements(&b_zero_points->info) != 1)
        AC_TRY(ac_expect_vector(call, AC_CENTRED_B_ZERO_POINTS, b->type, b->shape[1]));

    ac_list shape = ac_tensor_info_shape(a);
    shape.values[a->rank - 1] = b->shape[1];
    call->outputs[0].info = ac_array_info(AC_TYPE_S32, shape);
    return ac_expect_like(call, AC_CENTRED_SUMS, &call->outputs[0].info);
}

const char *ac_centred_sums_plan(ac_call *call)
{
    call->packed_bytes =
        ac_size_multiply(call->inputs[AC_CENTRED_B].info.shape[1], 2 * sizeof(uint32_t));
    return NULL;
}

void ac_centred_sums_pack(const ac_call *call)
{
    const ac_operand *b = &call->inputs[AC_CENTRED_B];
    const ac_operand *given = &call->inputs[AC_CENTRED_B_ZERO_POINTS];
    int64_t depth = b->info.shape[0], columns = b->info.shape[1];
    uint32_t *sums = call->packed.data, *zero_points = sums + columns;
    bool is_common = ac_tensor_info_elements(&given->info) == 1;
    for (int64_t n = 0; n < columns; n++) {
        const void *own = !given->present ? NULL : is_common ? given->at.data : ac_row(given, n);
        zero_points[n] = own ? (uint32_t)(int32_t)ac_scalar_load(b->info.type, own) : 0;
        sums[n] = 0 - zero_points[n] * (uint32_t)depth;
    }
    uint32_t sign = b->info.type == AC_TYPE_S8 ? 0x80 : 0;
    for (int64_t k = 0; k < depth; k++) {
        const uint8_t *row = ac_row(b, k);
        for (int64_t n = 0; n < columns; n++)
            sums[n] += (row[n * b->info.strides[1]] ^ sign) - sign;
    }
}

const ac_operator ac_op_centred_sums = {
    .name = "centred_sums",
    .inputs = "sums a b a_zero_point b_zero_points?",
    .outputs = "dst",
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_centred_sums_cpu, AC_OPENCL(&ac_centred_sums_cl)),
};
