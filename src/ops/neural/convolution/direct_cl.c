/* The host's side of direct_convolution.cl. */
#include "backends/cpu/copy.h"
#include "backends/opencl/elementwise.h"
#include "backends/opencl/real.h"
#include "ops/neural/convolution/depthwise.h"
#include "ops/neural/window_cl.h"

#include <string.h>

extern const ac_cl_source ac_cl_direct_convolution;

enum { DEPTHWISE_PIXELS = 4, MOST_HALF_TAPS = 256 /* RUN */ };

static ac_cl_launch start(const ac_call *call, const char *name, ac_address bias,
                          ac_activation activation)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_direct_convolution, name);
    ac_cl_define_real(&launch, call->outputs[0].info.type);
    ac_cl_tensor(&launch, &call->inputs[AC_SRC]);
    ac_cl_pass_window(&launch, call->state);
    ac_cl_tensor(&launch, &call->outputs[0]);
    ac_cl_buffer(&launch, bias);
    ac_cl_tensor(&launch, call->input_count > AC_RESIDUAL ? &call->inputs[AC_RESIDUAL] : NULL);
    ac_cl_fuse(&launch, activation);
    return launch;
}

static ac_status run_quads(ac_cl_launch *launch, int64_t groups, int pixels)
{
    const ac_tensor_info *dst = &launch->call->outputs[0].info;
    return ac_cl_run(launch, groups * ac_divide_up(dst->shape[3] / groups, 4),
                     ac_divide_up(dst->shape[2], pixels), ac_info_extent(dst, 0, 2));
}

static const char *keep_window(ac_call *call, ac_window window, const ac_operand *larger)
{
    *(ac_window *)call->state = window;
    return ac_cl_check_window(&window, &larger->info);
}

/* Packed weights are a row of biases and then a row for each tap. */
static size_t row_bytes(const ac_call *call)
{
    return (size_t)ac_depthwise_row(call) * ac_data_type_size(call->outputs[0].info.type);
}

static void pack_depthwise(const ac_call *call)
{
    memset(call->packed.data, 0, call->packed_bytes);
    const ac_operand *bias = &call->inputs[AC_BIAS];
    if (bias->present) {
        ac_operand biases =
            ac_operand_at(ac_info_like(&bias->info), (ac_address){.data = call->packed.data}, 0);
        ac_cpu_copy(call, &biases, bias);
    }
    ac_operand weights = call->inputs[AC_WEIGHTS];
    weights.info = ac_info_permuted(&weights.info, (const int[]){1, 2, 3, 0});
    ac_operand taps = ac_operand_at(ac_info_like(&weights.info),
                                    (ac_address){.data = call->packed.data}, row_bytes(call));
    taps.info.strides[1] = row_bytes(call);
    taps.info.strides[0] = row_bytes(call) * (size_t)taps.info.shape[1];
    ac_cpu_copy(call, &taps, &weights);
}

static const char *plan_depthwise(ac_call *call)
{
    ac_window window = ac_convolution_window(call);
    int64_t taps = window.size[0] * window.size[1];
    call->packed_bytes = ac_size_multiply(row_bytes(call), 1 + taps);
    if (taps > MOST_HALF_TAPS && ac_cl_computes_halves(call, call->outputs[0].info.type))
        return "its sums are too long for half";
    const char *reason = ac_depthwise_declines(call);
    return reason ? reason : keep_window(call, window, &call->inputs[AC_SRC]);
}

static ac_status run_depthwise(const ac_call *call)
{
    const ac_convolution_params *params = call->params;
    ac_cl_launch launch = start(call, "depthwise", call->packed, params->activation);
    ac_cl_buffer(&launch, ac_address_plus(call->packed, (ptrdiff_t)row_bytes(call)));
    ac_cl_int(&launch, ac_depthwise_row(call) / 4);
    return run_quads(&launch, 1, DEPTHWISE_PIXELS);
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
    ac_cl_launch launch = start(call, "direct", call->inputs[AC_BIAS].at, params->activation);
    ac_cl_tensor(&launch, &call->inputs[AC_WEIGHTS]);
    ac_cl_int(&launch, call->outputs[0].info.shape[3] / groups);
    ac_cl_int(&launch, false);
    return run_quads(&launch, groups, 1);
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
    ac_cl_launch launch = start(call, "direct", call->inputs[AC_BIAS].at, params->activation);
    ac_cl_tensor(&launch, &weights);
    ac_cl_int(&launch, call->outputs[0].info.shape[3]);
    ac_cl_int(&launch, true);
    return run_quads(&launch, 1, 1);
}

static const char *plan_deconvolution(ac_call *call)
{
    return keep_window(call, ac_deconvolution_window(call), &call->outputs[0]);
}

static ac_status run_deconvolution(const ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    int64_t groups = ac_or_one(params->groups);
    ac_cl_launch launch = start(call, "deconvolve", call->inputs[AC_BIAS].at, params->activation);
    ac_cl_tensor(&launch, &call->inputs[AC_WEIGHTS]);
    ac_cl_int(&launch, call->inputs[AC_SRC].info.shape[3] / groups);
    return run_quads(&launch, groups, 1);
}

#define ON_DEVICE(inputs)                                                                          \
    .target = AC_TARGET_OPENCL, .strides = {(inputs), AC_STRIDES_ROWS}, .f16 = AC_F16_TOO,         \
    .state_size = sizeof(ac_window)

const ac_implementation ac_convolution_depthwise_cl = {
    .name = "depthwise",
    ON_DEVICE(AC_STRIDES_ROWS),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan_depthwise,
    .pack = pack_depthwise,
    .run = run_depthwise,
};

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
