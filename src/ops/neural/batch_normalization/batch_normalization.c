#include "ops/neural/batch_normalization/batch_normalization.h"

#include <arm_compute/functions/normalization.h>

#include <math.h>

enum { NORMALIZE, FUSE, STANDARDIZE };
enum { MEAN = 1, VARIANCE, BETA, GAMMA, BIAS };
enum { SCALES, SHIFTS, ZEROS, FACTORS };

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_batch_normalization_params, epsilon),
    AC_ACTIVATION_FIELDS(ac_batch_normalization_params),
    {0},
};
static const ac_field fuse_fields[] = {AC_FLOAT_FIELD(ac_fuse_batch_normalization_params, epsilon),
                                       {0}};

/* It is the first member of the parameters, where there are any. */
static float epsilon_of(const ac_call *call)
{
    return ac_params_size(call->op) ? *(const float *)call->params : 0;
}

int ac_batch_normalization_axis(const ac_tensor_info *src)
{
    return src->layout == AC_LAYOUT_NCHW ? 1 : src->rank - 1;
}

static int channel_axis(const ac_call *call)
{
    return call->op->variant == FUSE ? 0 : ac_batch_normalization_axis(&call->inputs[0].info);
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES));
    if (src->rank < (call->op->variant == FUSE ? 1 : 2))
        return AC_INVALID("%s needs a channel axis and at least one more", ac_describe(src).text);
    if (epsilon_of(call) < 0)
        return AC_INVALID("epsilon is negative: %g", epsilon_of(call));
    for (int i = MEAN; i < call->input_count; i++)
        AC_TRY(ac_expect_floats(call, i, AC_LIST(src->shape[channel_axis(call)])));
    call->outputs[0].info = ac_info_like(src);
    if (call->op->variant == FUSE)
        call->outputs[1].info = ac_info_retyped(&call->inputs[MEAN].info, src->type);
    return AC_OK;
}

static size_t factor_bytes(const ac_call *call)
{
    return (size_t)call->inputs[MEAN].info.shape[0] * sizeof(float);
}

const char *ac_batch_normalization_plan(ac_call *call)
{
    call->packed_bytes = FACTORS * factor_bytes(call);
    return NULL;
}

static double value_or(const ac_call *call, int input, int64_t channel, double absent)
{
    bool present = input < call->input_count && call->inputs[input].present;
    return present ? *(const float *)ac_row(&call->inputs[input], channel) : absent;
}

void ac_batch_normalization_pack(const ac_call *call)
{
    double epsilon = epsilon_of(call) != 0 ? epsilon_of(call) : 1e-5;
    int64_t channels = call->inputs[MEAN].info.shape[0];
    float *factors = call->packed.data;
    for (int64_t i = 0; i < channels; i++) {
        double spread = value_or(call, VARIANCE, i, 1);
        double deviation = call->op->variant == STANDARDIZE ? spread : sqrt(spread + epsilon);
        double scale = value_or(call, GAMMA, i, 1) / deviation;
        double centred = value_or(call, BIAS, i, 0) - value_or(call, MEAN, i, 0);
        factors[SCALES * channels + i] = (float)scale;
        factors[SHIFTS * channels + i] = (float)(centred * scale + value_or(call, BETA, i, 0));
        factors[ZEROS * channels + i] = 0;
    }
}

static ac_operand factor(const ac_call *call, int which, int rank)
{
    ac_list shape = AC_LIST(call->inputs[MEAN].info.shape[0], 1, 1, 1, 1, 1, 1, 1);
    shape.count = rank;
    return ac_operand_at(ac_array_info(AC_TYPE_F32, shape), call->packed,
                         which * factor_bytes(call));
}

ac_status ac_batch_normalization_run(const ac_call *call, ac_scale_and_shift *apply)
{
    bool fuses = call->op->variant == FUSE;
    int rank = call->inputs[0].info.rank - channel_axis(call);
    ac_operand operands[] = {call->inputs[0], factor(call, SCALES, rank),
                             factor(call, fuses ? ZEROS : SHIFTS, rank)};
    if (call->op->variant == NORMALIZE)
        return apply(call, operands,
                     ((const ac_batch_normalization_params *)call->params)->activation);
    AC_TRY(apply(call, operands, (ac_activation){0}));
    if (!fuses)
        return AC_OK;
    ac_operand shifts = factor(call, SHIFTS, 1);
    return call->context->backend->copy(call, &call->outputs[1], &shifts);
}

static const ac_implementation *const implementations[] = {
    &ac_batch_normalization_cpu, AC_OPENCL(&ac_batch_normalization_cl), NULL};

const ac_operator ac_op_batch_normalization = {
    .name = "batch_normalization",
    .inputs = "src mean variance beta? gamma?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16,
    .variant = NORMALIZE,
    .infer = infer,
    .implementations = implementations,
};

const ac_operator ac_op_fuse_batch_normalization = {
    .name = "fuse_batch_normalization",
    .inputs = "weights mean variance beta? gamma? bias?",
    .outputs = "fused_weights fused_bias",
    .fields = fuse_fields,
    .variant = FUSE,
    .infer = infer,
    .implementations = implementations,
};

const ac_operator ac_op_normalize_planar_yuv = {
    .name = "normalize_planar_yuv",
    .inputs = "src mean deviation",
    .outputs = "dst",
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .variant = STANDARDIZE,
    .infer = infer,
    .implementations = implementations,
};

ac_status ac_normalize_planar_yuv_configure(ac_tensor *src, ac_tensor *mean, ac_tensor *deviation,
                                            ac_tensor *dst, ac_function **function)
{
    return ac_configure(&ac_op_normalize_planar_yuv, AC_TENSORS(src, mean, deviation),
                        AC_TENSORS(dst), NULL, function);
}

ac_status ac_batch_normalization_configure(ac_tensor *src, ac_tensor *mean, ac_tensor *variance,
                                           ac_tensor *beta, ac_tensor *gamma, ac_tensor *dst,
                                           const ac_batch_normalization_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_batch_normalization, AC_TENSORS(src, mean, variance, beta, gamma),
                        AC_TENSORS(dst), params, function);
}

ac_status ac_fuse_batch_normalization_configure(ac_tensor *weights, ac_tensor *mean,
                                                ac_tensor *variance, ac_tensor *beta,
                                                ac_tensor *gamma, ac_tensor *bias,
                                                ac_tensor *fused_weights, ac_tensor *fused_bias,
                                                const ac_fuse_batch_normalization_params *params,
                                                ac_function **function)
{
    return ac_configure(&ac_op_fuse_batch_normalization,
                        AC_TENSORS(weights, mean, variance, beta, gamma, bias),
                        AC_TENSORS(fused_weights, fused_bias), params, function);
}
