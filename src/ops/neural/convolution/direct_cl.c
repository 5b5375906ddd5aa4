/* The host's side of direct_convolution.cl. */
#include "ops/neural/convolution/convolution.h"
#include "ops/neural/convolution/convolution_output_cl.h"

extern const ac_cl_source ac_cl_direct_convolution;

static ac_cl_launch start(const ac_call *call, const char *name, ac_activation activation,
                          int64_t groups)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_direct_convolution, name);
    ac_cl_define_type(&launch, "T", dst->type);
    ac_cl_tensor(&launch, &call->inputs[AC_SRC]);
    ac_cl_pass_window(&launch, call->state);
    ac_cl_pass_destination(&launch, call->inputs[AC_BIAS].at, activation, dst->shape[3] / groups);
    return launch;
}

static ac_status run_quads(ac_cl_launch *launch, int64_t groups)
{
    const ac_call *call = launch->call;
    const ac_window *window = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    int64_t channels = call->inputs[AC_SRC].info.shape[3] / groups;
    launch->item_work = 4 * window->size[0] * window->size[1] * channels;
    return ac_cl_run(launch, groups * ac_divide_up(dst->shape[3] / groups, 4), dst->shape[2],
                     ac_info_extent(dst, 0, 2));
}

static const char *keep_window(ac_call *call, ac_window window, const ac_operand *larger)
{
    *(ac_window *)call->state = window;
    return ac_cl_check_window(&window, &larger->info);
}

static const char *plan_direct(ac_call *call)
{
    const char *reason = ac_convolution_declines(call, AC_CONVOLUTION_DIRECT);
    return reason ? reason : keep_window(call, ac_convolution_window(call), &call->inputs[AC_SRC]);
}

static ac_status run_direct(const ac_call *call)
{
    const ac_convolution_params *params = call->params;
    int64_t groups = ac_or_one(params->groups);
    ac_cl_launch launch = start(call, "direct", params->activation, groups);
    ac_cl_tensor(&launch, &call->inputs[AC_WEIGHTS]);
    ac_cl_int(&launch, call->outputs[0].info.shape[3] / groups);
    ac_cl_int(&launch, false);
    return run_quads(&launch, groups);
}

static const char *plan_local(ac_call *call)
{
    return keep_window(call, ac_locally_connected_window(call), &call->inputs[AC_SRC]);
}

static ac_status run_local(const ac_call *call)
{
    const ac_locally_connected_params *params = call->params;
    ac_operand weights = call->inputs[AC_WEIGHTS];
    if (weights.info.layout == AC_LAYOUT_NCHW)
        weights.info = ac_info_permuted(&weights.info, (const int[]){0, 1, 3, 4, 2});
    ac_cl_launch launch = start(call, "direct", params->activation, 1);
    ac_cl_tensor(&launch, &weights);
    ac_cl_int(&launch, call->outputs[0].info.shape[3]);
    ac_cl_int(&launch, true);
    return run_quads(&launch, 1);
}

static const char *plan_deconvolution(ac_call *call)
{
    return keep_window(call, ac_deconvolution_window(call), &call->outputs[0]);
}

static ac_status run_deconvolution(const ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    int64_t groups = ac_or_one(params->groups);
    ac_cl_launch launch = start(call, "deconvolve", params->activation, groups);
    ac_cl_tensor(&launch, &call->inputs[AC_WEIGHTS]);
    ac_cl_int(&launch, call->inputs[AC_SRC].info.shape[3] / groups);
    return run_quads(&launch, groups);
}

#define ON_DEVICE(inputs)                                                                          \
    .target = AC_TARGET_OPENCL, .strides = {(inputs), AC_STRIDES_ROWS}, .f16 = AC_F16_TOO,         \
    .state_size = sizeof(ac_window)

const ac_implementation ac_convolution_direct_cl = {
    .name = "direct",
    ON_DEVICE(AC_STRIDES_ROWS),
    .plan = plan_direct,
    .run = run_direct,
};

const ac_implementation ac_locally_connected_cl = {
    .name = "direct",
    ON_DEVICE(AC_STRIDES_DENSE),
    .plan = plan_local,
    .run = run_local,
};

const ac_implementation ac_deconvolution_cl = {
    .name = "direct",
    ON_DEVICE(AC_STRIDES_ROWS),
    .plan = plan_deconvolution,
    .run = run_deconvolution,
};
