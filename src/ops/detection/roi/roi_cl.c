#include "backends/opencl/index_check.h"
#include "ops/detection/roi/roi.h"

extern const ac_cl_source ac_cl_roi;

static ac_status run(const ac_call *call)
{
    const ac_roi_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_roi, "pool_regions");
    for (int i = AC_ROI_SRC; i <= AC_ROI_COUNT; i++)
        ac_cl_tensor(&launch, &call->inputs[i]);
    ac_cl_tensor(&launch, &call->outputs[0]);
    ac_cl_int(&launch, call->inputs[AC_ROI_IMAGES].info.type == AC_TYPE_S64);
    ac_cl_float(&launch, ac_roi_scale(params));
    ac_cl_int(&launch, call->op->variant == AC_ROI_ALIGN);
    ac_cl_int(&launch, params->kind == AC_ROI_ALIGN_MAX);
    ac_cl_int(&launch, params->coordinates == AC_ROI_HALF_PIXEL);
    ac_cl_int(&launch, params->sampling_ratio);
    /* A region may be the whole image, and a sample reads four pixels of four channels. */
    int64_t pixels = ac_info_extent(&call->inputs[AC_ROI_SRC].info, 1, 3);
    int64_t ratio = params->sampling_ratio, bins = ac_max(ac_info_extent(dst, 1, 3), 1);
    launch.item_work = 64 * (ratio ? ac_min(ratio * ratio, INT32_MAX) : pixels / bins + 1);
    return ac_cl_run_checking_indices(&launch, ac_divide_up(dst->shape[3], 4), dst->shape[2],
                                      ac_info_extent(dst, 0, 2));
}

const ac_implementation ac_roi_cl = {
    .name = "bins",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
};
