#include "ops/math/complex/complex.h"

static ac_status run(const ac_call *call)
{
    ac_operand a = ac_complex_as_pairs(&call->inputs[0]), b = ac_complex_as_pairs(&call->inputs[1]);
    ac_operand dst = ac_complex_as_pairs(&call->outputs[0]);
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_complex_table)->multiply, .dst = &dst, .sources = {&a, &b}};
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_complex_cpu = {
    .name = "elementwise",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
};

static ac_status run_angle(const ac_call *call)
{
    ac_elementwise_run(call, &(ac_elementwise){.kernel = AC_KERNEL(call, ac_complex_table)->angle,
                                               .dst = &call->outputs[0],
                                               .sources = {&call->inputs[0], &call->inputs[1]},
                                               .cost = 16});
    return AC_OK;
}

const ac_implementation ac_angle_cpu = {
    .name = "elementwise",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run_angle,
};
