#include "backends/opencl/launch.h"
#include "ops/vision/warp/warp.h"

extern const ac_cl_source ac_cl_warp;

static ac_status run(const ac_call *call)
{
    const ac_warp_params *params = call->params;
    const ac_operand *dst = &call->outputs[0];
    bool has_maps = call->op->variant == AC_WARP_REMAP;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_warp, has_maps ? "remap" : "warp");
    for (int i = 0; i < call->input_count; i++)
        ac_cl_image(&launch, &call->inputs[i]);
    ac_cl_image(&launch, dst);
    ac_cl_constant(&launch, "BILINEAR", params->interpolation == AC_INTERPOLATION_BILINEAR);
    ac_cl_constant(&launch, "BORDER", params->border);
    ac_cl_int(&launch, params->border_value);
    return ac_cl_run(&launch, dst->info.shape[1], dst->info.shape[0], 1);
}

const ac_implementation ac_warp_cl = {
    .name = "gather",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
};
