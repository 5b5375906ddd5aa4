#include "backends/opencl/launch.h"
#include "ops/neural/quantization/dynamic_quantization.h"

extern const ac_cl_source ac_cl_dynamic_quantization;

enum { VALUES_PER_ITEM = 32, MOST_GROUPS = 1024, REACH_BYTES = 2 * sizeof(float) };

static const char *plan(ac_call *call)
{
    call->scratch_bytes = REACH_BYTES;
    bool fits = ac_tensor_info_elements(&call->inputs[0].info) <= INT32_MAX / 4;
    return fits ? NULL : "it has too many values for 32 bits";
}

static ac_status find_reach(const ac_call *call, const ac_loop *loop, int64_t count)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_dynamic_quantization, "find_reach");
    int64_t group_size = ac_cl_group_size(&launch);
    int64_t groups = ac_min(ac_divide_up(count, group_size * VALUES_PER_ITEM), MOST_GROUPS);
    ac_cl_loop(&launch, loop);
    ac_cl_buffer(&launch, call->inputs[0].at);
    ac_cl_buffer(&launch, call->scratch);
    ac_cl_int(&launch, count);
    ac_cl_int(&launch, groups * group_size);
    return ac_cl_run_groups(&launch, groups, 1, 1);
}

static void pass_step(ac_cl_launch *launch)
{
    ac_cl_buffer(launch, launch->call->outputs[AC_DYNAMIC_SCALE].at);
    ac_cl_buffer(launch, launch->call->outputs[AC_DYNAMIC_ZERO_POINT].at);
}

static ac_status run(const ac_call *call)
{
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[AC_DYNAMIC_BYTES];
    ac_loop loop = ac_loop_over(2, (const ac_tensor_info *[]){&dst->info, &src->info});
    int64_t count = ac_tensor_info_elements(&src->info);
    AC_TRY(ac_cl_zero(call, call->scratch, REACH_BYTES));
    if (count)
        AC_TRY(find_reach(call, &loop, count));

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_dynamic_quantization, "choose_step");
    ac_cl_buffer(&launch, call->scratch);
    pass_step(&launch);
    AC_TRY(ac_cl_run(&launch, 1, 1, 1));
    if (!count)
        return AC_OK;

    launch = ac_cl_kernel(call, &ac_cl_dynamic_quantization, "quantize_by_step");
    ac_cl_loop(&launch, &loop);
    ac_cl_buffer(&launch, dst->at);
    ac_cl_buffer(&launch, src->at);
    pass_step(&launch);
    return ac_cl_run_loop(&launch, &loop, 4);
}

const ac_implementation ac_dynamic_quantization_cl = {
    .name = "two_passes",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = plan,
    .run = run,
};
