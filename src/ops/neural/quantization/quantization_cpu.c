#include "ops/neural/quantization/quantization.h"

static ac_status run(const ac_call *call)
{
    ac_quantization_kind kind = call->op->variant;
    ac_quantization_work operands = ac_quantization_work_of(call);
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_quantizers)->of[kind],
        .params = &operands.constants,
        .dst = &operands.dst,
        .sources = {&operands.src, &operands.factors,
                    kind == AC_REQUANTIZE ? &operands.bias : NULL},
        .result_type = kind == AC_DEQUANTIZE ? AC_TYPE_F32 : AC_TYPE_S32,
        .source_types = {kind == AC_QUANTIZE ? AC_TYPE_F32 : AC_TYPE_S32},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_quantization_cpu = {
    .name = "elementwise",
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = ac_plan_factors,
    .pack = ac_pack_factors,
    .run = run,
};
