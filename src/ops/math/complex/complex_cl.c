#include "backends/opencl/elementwise.h"
#include "ops/math/complex/complex.h"

extern const ac_cl_source ac_cl_complex_product, ac_cl_complex_angle;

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

static ac_status run_angle(const ac_call *call)
{
    return ac_cl_elementwise_run(
        call, &(ac_cl_elementwise_work){.source = &ac_cl_complex_angle,
                                        .kernel = "angle",
                                        .dst = &call->outputs[0],
                                        .sources = {&call->inputs[0], &call->inputs[1]}});
}

const ac_implementation ac_angle_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run_angle,
};
