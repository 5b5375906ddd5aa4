#include "ops/neural/gemm/gemm.h"

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_gemm_params, alpha),      AC_FLOAT_FIELD(ac_gemm_params, beta),
    AC_BOOL_FIELD(ac_gemm_params, transpose_a), AC_BOOL_FIELD(ac_gemm_params, transpose_b),
    AC_ACTIVATION_FIELDS(ac_gemm_params),       AC_END_OF_ALL_MEMBERS,
};

ac_operand ac_gemm_factor(const ac_call *call, int index)
{
    const ac_gemm_params *params = call->params;
    ac_operand factor = call->inputs[index];
    if (index == 0 ? params->transpose_a : params->transpose_b)
        factor.info = ac_info_permuted(&factor.info, (const int[]){1, 0});
    return factor;
}

ac_operand ac_gemm_dense_rows(const ac_call *call, const ac_operand *a, size_t *bytes)
{
    int last = a->info.rank - 1;
    if (a->info.shape[last] <= 1 || a->info.strides[last] == ac_data_type_size(a->info.type))
        return *a;
    if (bytes)
        *bytes = ac_tensor_info_dense_size(&a->info);
    return ac_operand_at(ac_info_like(&a->info), call->scratch, 0);
}

static ac_status check_addend(const ac_call *call, const ac_tensor_info *dst)
{
    const ac_gemm_params *params = call->params;
    const ac_tensor_info *c = &call->inputs[2].info;
    ac_tensor_info both = *dst;
    AC_TRY(ac_expect_same_floats(call, 2));
    if (ac_broadcast(&both, c) != AC_OK || !ac_same_shape(&both, dst))
        return AC_INVALID("c is %s, which does not broadcast to %s", ac_describe(c).text,
                          ac_describe_shape(dst).text);
    if (params->beta == 0)
        return AC_INVALID("c is given, but beta is 0; set beta, or leave c out");
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    for (int i = 0; i < 2; i++) {
        AC_TRY(ac_expect_same_floats(call, i));
        AC_TRY(ac_expect_rank(call, i, 2));
    }
    ac_tensor_info a = ac_gemm_factor(call, 0).info, b = ac_gemm_factor(call, 1).info;
    if (a.shape[1] != b.shape[0])
        return AC_INVALID("%s cannot be multiplied by %s", ac_describe_shape(&a).text,
                          ac_describe_shape(&b).text);
    call->outputs[0].info = ac_info_reshaped(&a, AC_LIST(a.shape[0], b.shape[1]));
    call->operations = 2.0 * (double)ac_tensor_info_elements(&a) * (double)b.shape[1];
    return call->inputs[2].present ? check_addend(call, &call->outputs[0].info) : AC_OK;
}

const ac_operator ac_op_gemm = {
    .name = "gemm",
    .inputs = "a b c?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_PRODUCT,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_gemm_f16_cpu, &ac_gemm_cpu,
                                          AC_OPENCL(&ac_gemm_packed_cl), AC_OPENCL(&ac_gemm_cl)),
};

ac_status ac_gemm_configure(ac_tensor *a, ac_tensor *b, ac_tensor *c, ac_tensor *dst,
                            const ac_gemm_params *params, ac_function **function)
{
    return ac_configure(&ac_op_gemm, AC_TENSORS(a, b, c), AC_TENSORS(dst), params, function);
}
