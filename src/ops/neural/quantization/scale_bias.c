#include "ops/neural/quantization/scale_bias.h"

#include "core/quantization.h"
#include "ops/rules.h"

#include <math.h>

enum { BIAS, WEIGHTS };

double ac_scale_of_sum(float src_scale, const ac_tensor_info *weights, int64_t channel)
{
    /* In a transposed convolution, every group has the same scales. */
    int64_t count = ac_max(weights->quantization.scale_count, 1);
    return (double)src_scale * ac_scale_at(weights, channel % count);
}

static ac_status infer_bias(ac_call *call)
{
    const ac_tensor_info *bias = &call->inputs[BIAS].info, *weights = &call->inputs[WEIGHTS].info;
    AC_TRY(ac_expect_type(call, BIAS, AC_TYPES(F32) | AC_TYPES(S32) | AC_TYPES(S64)));
    AC_TRY(ac_expect_type(call, WEIGHTS, AC_QUANTIZED_TYPES));
    if (weights->quantization.scales && !weights->quantization.scale_count)
        return AC_INVALID("the weights have no scale");
    call->outputs[0].info =
        ac_info_retyped(bias, bias->type == AC_TYPE_F32 ? AC_TYPE_S32 : AC_TYPE_F32);
    return ac_expect_rank(call, BIAS, 1);
}

static ac_status scale_bias(const ac_call *call)
{
    const ac_scale_bias_params *params = call->params;
    const ac_operand *bias = &call->inputs[BIAS], *dst = &call->outputs[0];
    for (int64_t i = 0; i < bias->info.shape[0]; i++) {
        double scale = ac_scale_of_sum(params->src_scale, &call->inputs[WEIGHTS].info, i);
        double value = ac_scalar_load(bias->info.type, ac_row(bias, i));
        ac_scalar_store(dst->info.type, ac_row(dst, i),
                        dst->info.type == AC_TYPE_F32 ? value * scale : nearbyint(value / scale));
    }
    return AC_OK;
}

const ac_operator ac_op_scale_bias = {
    .name = "scale_bias",
    .inputs = "bias weights",
    .outputs = "dst",
    .fields = (const ac_field[]){AC_FLOAT_FIELD(ac_scale_bias_params, src_scale), {0}},
    .traits = AC_TRAIT_CHANNEL_SCALES | AC_TRAIT_HOST_ONLY,
    .infer = infer_bias,
    .implementations =
        AC_IMPLEMENTATIONS(&(const ac_implementation){.name = "loop",
                                                      .code = AC_SCALAR_CODE,
                                                      .strides.inputs = AC_STRIDES_ANY,
                                                      .run = scale_bias}),
};
