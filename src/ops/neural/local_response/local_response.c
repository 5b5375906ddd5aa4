#include "ops/neural/local_response/local_response.h"

static const char *const kind_names[] = {"cross_map", "in_map_1d", "in_map_2d"};

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_normalization_params, kind, kind_names),
    AC_SIZE_FIELD(ac_normalization_params, size),
    AC_FLOAT_FIELD(ac_normalization_params, alpha),
    AC_FLOAT_FIELD(ac_normalization_params, kappa),
    AC_FLOAT_FIELD(ac_normalization_params, beta),
    AC_BOOL_FIELD(ac_normalization_params, unscaled),
    AC_END_OF_ALL_MEMBERS,
};

static ac_status infer(ac_call *call)
{
    const ac_normalization_params *params = call->params;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, 0, 4));
    if (params->size == 0 || params->beta <= 0)
        return AC_INVALID("size is %d and beta is %g, but both must be positive", params->size,
                          params->beta);
    if (params->alpha < 0 || params->kappa < 0)
        return AC_INVALID("alpha is %g and kappa is %g, but neither may be negative", params->alpha,
                          params->kappa);
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return AC_OK;
}

const char *ac_local_response_plan(ac_call *call)
{
    const ac_normalization_params *params = call->params;
    ac_local_response *problem = call->state;
    *problem = (ac_local_response){.kappa = ac_float_or(params->kappa, 1),
                                   .weight = ac_float_or(params->alpha, 1e-4f),
                                   .beta = params->beta};
    int last = params->kind == AC_NORMALIZATION_CROSS_MAP ? 3 : 2;
    for (int axis = params->kind == AC_NORMALIZATION_IN_MAP_2D ? 1 : last; axis <= last; axis++) {
        int64_t furthest = call->inputs[0].info.shape[axis] - 1;
        problem->before[axis] = ac_min((params->size - 1) / 2, furthest);
        problem->after[axis] = ac_min(params->size / 2, furthest);
        problem->weight /= params->unscaled ? 1 : (float)params->size;
    }
    return NULL;
}

const ac_operator ac_op_normalization = {
    .name = "normalization",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_local_response_cpu, AC_OPENCL(&ac_local_response_cl)),
};

ac_status ac_normalization_configure(ac_tensor *src, ac_tensor *dst,
                                     const ac_normalization_params *params, ac_function **function)
{
    return ac_configure(&ac_op_normalization, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
