#include <arm_compute/functions/convolution.h>

#include "ops/neural/gemm/quantized_product.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_convolution_params, stride),
    AC_SIZE_FIELD(ac_convolution_params, dilation),
    AC_PADDING_FIELD(ac_convolution_params, padding),
    AC_SIZE_FIELD(ac_convolution_params, groups),
    {0},
};

/* The rules are those of a convolution whose output is quantised like its input. */
static ac_status infer(ac_call *call)
{
    ac_operand inputs[AC_RESIDUAL + 1] = {call->inputs[AC_SRC], call->inputs[AC_WEIGHTS],
                                          call->inputs[AC_BIAS]};
    ac_operand dst = call->inputs[AC_SRC];
    ac_call whole = *call;
    whole.op = &ac_op_convolution;
    whole.inputs = inputs;
    whole.input_count = AC_COUNT(inputs);
    whole.outputs = &dst;
    AC_TRY(ac_expect_type(call, AC_SRC, AC_ASYMMETRIC8_TYPES));
    AC_TRY(ac_op_convolution.infer(&whole));
    call->outputs[0].info = ac_info_retyped(&dst.info, AC_TYPE_S32);
    call->outputs[0].info.quantization = (ac_quantization){0};
    call->operations = whole.operations;
    return AC_OK;
}

const ac_operator ac_op_convolution_sums = {
    .name = "convolution_sums",
    .inputs = "src weights bias?",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST,
    .variant = AC_CONVOLUTION_SUMS,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &ac_quantized_depthwise_cpu, &ac_convolution_gemm_int8_cpu,
        AC_OPENCL(&ac_quantized_depthwise_cl), AC_OPENCL(&ac_quantized_product_cl)),
};
