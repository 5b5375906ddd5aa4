#include "backends/opencl/launch.h"
#include "ops/neural/local_response/local_response.h"

extern const ac_cl_source ac_cl_local_response;

static ac_status run(const ac_call *call)
{
    const ac_local_response *problem = call->state;
    const int64_t *shape = call->inputs[0].info.shape;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_local_response, "local_response");
    ac_cl_tensor(&launch, &call->inputs[0]);
    ac_cl_tensor(&launch, &call->outputs[0]);
    ac_cl_int4(&launch, problem->before[3], problem->before[2], problem->before[1], 0);
    ac_cl_int4(&launch, problem->after[3], problem->after[2], problem->after[1], 0);
    ac_cl_float(&launch, problem->kappa);
    ac_cl_float(&launch, problem->weight);
    ac_cl_float(&launch, problem->beta);
    launch.item_work = 4;
    for (int axis = 1; axis < 4; axis++)
        launch.item_work *= ac_min(problem->before[axis] + 1 + problem->after[axis], shape[axis]);
    launch.item_work += 32; /* the power */
    return ac_cl_run(&launch, shape[3], shape[2], shape[0] * shape[1]);
}

const ac_implementation ac_local_response_cl = {
    .name = "window",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(ac_local_response),
    .plan = ac_local_response_plan,
    .run = run,
};
