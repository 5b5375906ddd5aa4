#include "backends/opencl/launch.h"
#include "ops/vision/canny/canny.h"

extern const ac_cl_source ac_cl_canny;

/* Where the labels lie in scratch memory, after the gradients. */
typedef struct state {
    size_t labels;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    int64_t pixels = ac_tensor_info_elements(&call->inputs[0].info);
    ac_cl_plan_short_sobel(call);
    self->labels = ac_reserve(&call->scratch_bytes, ac_size_multiply(pixels + 1, sizeof(int32_t)));
    return NULL;
}

static ac_cl_launch start(const ac_call *call, const char *name)
{
    const state *self = call->state;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_canny, name);
    ac_cl_image(&launch, &call->outputs[0]);
    ac_cl_buffer(&launch, ac_address_plus(call->scratch, (ptrdiff_t)self->labels));
    return launch;
}

static ac_status run(const ac_call *call)
{
    const ac_canny_edge_params *params = call->params;
    const int64_t *shape = call->inputs[0].info.shape;
    ac_operand gradients[2];
    AC_TRY(ac_cl_short_sobel(call, params->gradient_size,
                             (ac_filter_params){params->border, params->border_value}, gradients));

    ac_canny_thresholds thresholds = ac_canny_thresholds_of(params);
    ac_cl_launch launch = start(call, "classify");
    ac_cl_image(&launch, &gradients[0]);
    ac_cl_image(&launch, &gradients[1]);
    ac_cl_int(&launch, params->norm == AC_GRADIENT_L2);
    ac_cl_int(&launch, thresholds.lower);
    ac_cl_int(&launch, thresholds.upper);
    AC_TRY(ac_cl_run(&launch, shape[1], shape[0], 1));

    launch = start(call, "connect");
    AC_TRY(ac_cl_run(&launch, shape[1], shape[0], 1));
    launch = start(call, "finish");
    return ac_cl_run(&launch, shape[1], shape[0], 1);
}

const ac_implementation ac_canny_cl = {
    .name = "union_find",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .plan = plan,
    .run = run,
};
