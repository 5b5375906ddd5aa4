#include "backends/opencl/variants.h"
#include "ops/neural/pooling/quantized_pooling.h"
#include "ops/neural/window_cl.h"

extern const ac_cl_source ac_cl_pooling, ac_cl_quantized_pooling;

/* Large windows with few outputs, as in global pooling, would leave most of a GPU idle. A
 * mobile one is busy sooner, and its local memory is slow. */
enum { LARGE_WINDOW = 49, LARGE_MOBILE_WINDOW = 196, FEW_OUTPUTS = 1 << 14 };

static const char *plan(ac_call *call)
{
    ac_window window = ac_pooling_window(call);
    if (ac_is_quantized(&call->inputs[0].info))
        ac_plan_pooling_factors(call);
    return ac_cl_check_window(&window, &call->inputs[0].info);
}

static void pass_quantization(ac_cl_launch *launch, const ac_call *call)
{
    ac_output_range range = ac_output_range_of(&call->outputs[0].info, (ac_activation){0});
    ac_cl_constant(launch, "IS_MAX",
                   ((const ac_pooling_params *)call->params)->kind == AC_POOLING_MAX);
    ac_cl_buffer(launch, call->packed);
    ac_cl_int4(launch, range.zero_point, range.low, range.high,
               call->inputs[0].info.quantization.zero_point);
}

static ac_status run(const ac_call *call)
{
    const ac_pooling_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_window window = ac_pooling_window(call);
    int64_t taps = window.size[0] * window.size[1];
    bool is_mobile = ac_cl_device_of(call)->kind == AC_CL_MOBILE_GPU;
    bool in_groups = taps >= (is_mobile ? LARGE_MOBILE_WINDOW : LARGE_WINDOW) &&
                     ac_tensor_info_elements(dst) <= FEW_OUTPUTS;

    ac_cl_launch launch =
        ac_cl_kernel(call, ac_is_quantized(dst) ? &ac_cl_quantized_pooling : &ac_cl_pooling,
                     in_groups ? "pool_in_groups" : "pool");
    ac_cl_define_type(&launch, "T", call->inputs[0].info.type);
    ac_cl_build_alone(&launch);
    ac_cl_use_whole_vectors(&launch, ac_cl_has_whole_vectors(call, &call->inputs[0], 4) &&
                                         ac_cl_has_whole_vectors(call, &call->outputs[0], 4));
    launch.item_work = 64 + 8 * (ac_min(taps, ac_info_extent(&call->inputs[0].info, 1, 3)) /
                                 (in_groups ? AC_CL_GROUP_SIZE : 1));
    ac_cl_tensor(&launch, &call->inputs[0]);
    ac_cl_tensor(&launch, &call->outputs[0]);
    ac_cl_pass_window(&launch, &window);
    ac_cl_constant(&launch, "IS_DILATED", window.dilation[0] > 1 || window.dilation[1] > 1);
    if (ac_is_quantized(dst)) {
        pass_quantization(&launch, call);
    } else {
        ac_cl_constant(&launch, "KIND", params->kind);
        ac_cl_int(&launch, params->include_padding);
    }
    return (in_groups ? ac_cl_run_groups : ac_cl_run)(&launch, ac_divide_up(dst->shape[3], 4),
                                                      dst->shape[2], ac_info_extent(dst, 0, 2));
}

const ac_implementation ac_pooling_cl = {
    .name = "window",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .plan = plan,
    .run = run,
};

const ac_implementation ac_quantized_pooling_cl = {
    .name = "quantized",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .is_quantized = true,
    .plan = plan,
    .pack = ac_pack_pooling_factors,
    .run = run,
};
