#include "backends/opencl/elementwise.h"
#include "ops/math/arithmetic/quantized_arithmetic.h"

extern const ac_cl_source ac_cl_quantized_arithmetic;

void ac_cl_combination_of(const ac_quantized_arithmetic *own, float *floats, int32_t *ints)
{
    bool is_fixed = own->combination == AC_COMBINE_FIXED_SUM;
    for (int i = 0; i < 2; i++) {
        floats[i] = is_fixed ? (float)own->multipliers[i] : own->factors[i];
        floats[2 + i] = (float)own->zero_points[i];
    }
    ints[0] = own->range.zero_point;
    ints[1] = own->range.low;
    ints[2] = own->range.high;
    ints[3] = is_fixed ? own->shift : (int32_t)own->combination;
}

static ac_status run(const ac_call *call)
{
    const ac_quantized_arithmetic *own = call->state;
    ac_cl_elementwise_work work = {
        .source = &ac_cl_quantized_arithmetic,
        .kernel = own->combination == AC_COMBINE_FIXED_SUM ? "fixed_sum" : "combine",
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1]},
    };
    ac_cl_combination_of(own, work.floats, work.ints);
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
