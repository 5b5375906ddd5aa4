#include "backends/opencl/elementwise.h"
#include "ops/math/arithmetic/quantized_arithmetic.h"

extern const ac_cl_source ac_cl_quantized_arithmetic;

static ac_status run(const ac_call *call)
{
    const ac_quantized_arithmetic *own = call->state;
    bool is_fixed = own->combination == AC_COMBINE_FIXED_SUM;
    ac_cl_elementwise_work work = {
        .source = &ac_cl_quantized_arithmetic,
        .kernel = is_fixed ? "fixed_sum" : "combine",
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
        .ints = {own->range.zero_point, own->range.low, own->range.high,
                 is_fixed ? own->shift : (int32_t)own->combination},
    };
    for (int i = 0; i < 2; i++) {
        work.floats[i] = is_fixed ? (float)own->multipliers[i] : own->factors[i];
        work.floats[2 + i] = (float)own->zero_points[i];
    }
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_quantized_arithmetic_cl = {
    .name = "quantized",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(ac_quantized_arithmetic),
    .is_quantized = true,
    .plan = ac_plan_quantized_arithmetic,
    .run = run,
};
