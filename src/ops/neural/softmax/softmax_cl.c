#include "backends/opencl/variants.h"
#include "ops/neural/softmax/softmax.h"

extern const ac_cl_source ac_cl_softmax;

static const char *plan(ac_call *call)
{
    bool fits = ac_tensor_info_elements(&call->inputs[0].info) <= INT32_MAX / 2;
    return fits ? NULL : "it has too many values for 32 bits";
}

static ac_status run(const ac_call *call)
{
    ac_softmax_problem problem = ac_softmax_problem_of(call);
    /* Where lines lie side by side, items that take one each already read neighbouring values. */
    bool in_groups = problem.length >= AC_CL_GROUP_SIZE && problem.inner < AC_CL_GROUP_SIZE;

    ac_cl_launch launch =
        ac_cl_kernel(call, &ac_cl_softmax, in_groups ? "softmax_in_groups" : "softmax");
    ac_cl_define_type(&launch, "T", call->inputs[0].info.type);
    ac_cl_build_alone(&launch);
    launch.item_work = 64 * (1 + (int64_t)problem.length / (in_groups ? AC_CL_GROUP_SIZE : 1));
    ac_cl_buffer(&launch, call->inputs[0].at);
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_int(&launch, (int64_t)problem.length);
    ac_cl_int(&launch, (int64_t)problem.inner);
    ac_cl_float(&launch, problem.beta);
    ac_cl_constant(&launch, "LOGARITHM", problem.logarithm);
    return (in_groups ? ac_cl_run_groups : ac_cl_run)(&launch, (int64_t)problem.inner,
                                                      (int64_t)problem.outer, 1);
}

const ac_implementation ac_softmax_cl = {
    .name = "reduction",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .plan = plan,
    .run = run,
};
