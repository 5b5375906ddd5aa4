#include "backends/opencl/launch.h"
#include "ops/math/complex/complex.h"

extern const ac_cl_source ac_cl_complex_product;

static ac_status run(const ac_call *call)
{
    ac_operand a = ac_complex_as_pairs(&call->inputs[0]), b = ac_complex_as_pairs(&call->inputs[1]);
    ac_operand dst = ac_complex_as_pairs(&call->outputs[0]);
    ac_loop loop = ac_loop_over(3, (const ac_tensor_info *[]){&dst.info, &a.info, &b.info});
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_complex_product, "complex_product");
    ac_cl_loop(&launch, &loop);
    ac_cl_buffer(&launch, dst.at);
    ac_cl_buffer(&launch, a.at);
    ac_cl_buffer(&launch, b.at);
    return ac_cl_run_loop(&launch, &loop, 1);
}

const ac_implementation ac_complex_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
};
