#include "ops/neural/batch_normalization/batch_normalization.h"

#include <math.h>

enum { MEAN, VARIANCE, BETA, GAMMA };

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_batch_normalization_params, epsilon),
    AC_ACTIVATION_FIELDS(ac_batch_normalization_params),
    {0},
};

int ac_batch_normalization_axis(const ac_tensor_info *src)
{
    return src->layout == AC_LAYOUT_NCHW ? 1 : src->rank - 1;
}

static ac_status infer(ac_call *call)
{
    const ac_batch_normalization_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_type(call, 0, AC_TYPES(F32)));
    if (src->rank < 2)
        return AC_INVALID("src is %s, but needs a batch axis and a channel axis",
                          ac_describe(src).text);
    if (params->epsilon < 0)
        return AC_INVALID("epsilon is negative: %g", params->epsilon);
    for (int i = 1; i < call->input_count; i++)
        AC_TRY(ac_expect_vector(call, i, src->type, src->shape[ac_batch_normalization_axis(src)]));
    call->outputs[0].info = ac_info_like(src);
    return AC_OK;
}

static double value_or(const ac_operand *vector, int64_t index, double absent)
{
    return vector->present ? *(const float *)ac_row(vector, index) : absent;
}

void ac_batch_normalization_factors(const ac_operand *statistics,
                                    const ac_batch_normalization_params *params, float *scales,
                                    float *shifts)
{
    double epsilon = params->epsilon != 0 ? params->epsilon : 1e-5;
    for (int64_t i = 0; i < statistics[MEAN].info.shape[0]; i++) {
        double scale = value_or(&statistics[GAMMA], i, 1) /
                       sqrt(value_or(&statistics[VARIANCE], i, 1) + epsilon);
        scales[i] = (float)scale;
        shifts[i] =
            (float)(value_or(&statistics[BETA], i, 0) - value_or(&statistics[MEAN], i, 0) * scale);
    }
}

static size_t factor_bytes(const ac_call *call)
{
    return (size_t)call->inputs[1].info.shape[0] * sizeof(float);
}

const char *ac_batch_normalization_plan(ac_call *call)
{
    call->packed_bytes = 2 * factor_bytes(call);
    return NULL;
}

void ac_batch_normalization_pack(const ac_call *call)
{
    ac_batch_normalization_factors(&call->inputs[1], call->params, call->packed.data,
                                   ac_advance(call->packed.data, factor_bytes(call)));
}

ac_operand ac_batch_normalization_factor(const ac_call *call, int which)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_list shape = AC_LIST(call->inputs[1].info.shape[0], 1, 1, 1, 1, 1, 1, 1);
    shape.count = src->rank - ac_batch_normalization_axis(src);
    return ac_operand_at(ac_array_info(AC_TYPE_F32, shape), call->packed,
                         which * factor_bytes(call));
}

const ac_operator ac_op_batch_normalization = {
    .name = "batch_normalization",
    .inputs = "src mean variance beta? gamma?",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_batch_normalization_params),
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_batch_normalization_cpu, AC_OPENCL(&ac_batch_normalization_cl)),
};

ac_status ac_batch_normalization_configure(ac_tensor *src, ac_tensor *mean, ac_tensor *variance,
                                           ac_tensor *beta, ac_tensor *gamma, ac_tensor *dst,
                                           const ac_batch_normalization_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_batch_normalization, AC_TENSORS(src, mean, variance, beta, gamma),
                        AC_TENSORS(dst), params, function);
}
