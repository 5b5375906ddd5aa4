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
