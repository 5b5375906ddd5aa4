#include "backends/opencl/launch.h"
#include "ops/tensor/random/random.h"

extern const ac_cl_source ac_cl_threefry;

/* Without a counter, the kernels read a zero in scratch memory. */
static const char *plan(ac_call *call)
{
    call->scratch_bytes = call->inputs[0].present ? 0 : sizeof(uint32_t);
    return ac_info_span(&call->outputs[0].info) > INT32_MAX ? "dst is too large for 32 bits" : NULL;
}

static ac_status run(const ac_call *call)
{
    const ac_random_params *params = call->params;
    ac_address counter = call->inputs[0].present ? call->inputs[0].at : call->scratch;
    if (!call->inputs[0].present)
        AC_TRY(ac_cl_zero(call, counter, sizeof(uint32_t)));

    int64_t count = ac_tensor_info_elements(&call->outputs[0].info);
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_threefry, "generate");
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_buffer(&launch, counter);
    ac_cl_int4(&launch, params->seed, params->stream,
               params->distribution == AC_DISTRIBUTION_NORMAL, count);
    ac_cl_float(&launch, params->offset);
    ac_cl_float(&launch, ac_float_or(params->scale, 1));
    launch.item_work = 200;
    AC_TRY(ac_cl_run(&launch, ac_divide_up(count, 2), 1, 1));
    if (!call->outputs[1].present)
        return AC_OK;

    /* In a launch of its own, since `next` may be the counter that all the others read. */
    launch = ac_cl_kernel(call, &ac_cl_threefry, "advance");
    ac_cl_buffer(&launch, call->outputs[1].at);
    ac_cl_buffer(&launch, counter);
    return ac_cl_run(&launch, 1, 1, 1);
}

const ac_implementation ac_random_cl = {
    .name = "threefry",
    .target = AC_TARGET_OPENCL,
    .plan = plan,
    .run = run,
};
