#include "backends/opencl/elementwise.h"
#include "ops/neural/quantization/quantization.h"

extern const ac_cl_source ac_cl_quantization;

static ac_status run(const ac_call *call)
{
    static const char *const kernels[] = {"quantize", "dequantize", "output_stage"};
    ac_quantization_kind kind = call->op->variant;
    ac_quantization_work operands = ac_quantization_work_of(call);
    ac_output_range range = operands.constants.range;
    ac_cl_elementwise_work work = {
        .source = &ac_cl_quantization,
        .kernel = kernels[kind],
        .dst = &operands.dst,
        .sources = {&operands.src, &operands.factors,
                    kind == AC_REQUANTIZE ? &operands.bias : NULL},
        .ints = {range.zero_point, range.low, range.high, operands.constants.bias_mask},
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_quantization_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = ac_plan_factors,
    .pack = ac_pack_factors,
    .run = run,
};
