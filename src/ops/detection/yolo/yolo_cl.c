#include "backends/opencl/elementwise.h"
#include "ops/detection/yolo/yolo.h"

extern const ac_cl_source ac_cl_yolo;

static ac_status run(const ac_call *call)
{
    const ac_yolo_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_yolo, "activate_anchors");
    ac_cl_image(&launch, &call->inputs[0]);
    ac_cl_image(&launch, &call->outputs[0]);
    ac_cl_int(&launch, AC_YOLO_CLASSES + params->classes);
    ac_cl_fuse(&launch, ac_yolo_activation(params));
    return ac_cl_run(&launch, ac_divide_up(dst->shape[3], 4), ac_info_extent(dst, 0, 3), 1);
}

const ac_implementation ac_yolo_cl = {
    .name = "anchors",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .run = run,
};
