#include "backends/opencl/launch.h"
#include "ops/detection/boxes/boxes.h"

extern const ac_cl_source ac_cl_boxes;

static ac_status run_grid(const ac_call *call)
{
    const ac_box_grid *grid = call->state;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_boxes, "place_boxes");
    ac_cl_buffer(&launch, ac_box_grid_source(call));
    ac_cl_tensor(&launch, &call->outputs[0]);
    ac_cl_bytes(&launch, grid, sizeof *grid);
    return ac_cl_run(&launch, grid->boxes, grid->width, grid->height);
}

const ac_implementation ac_box_grid_cl = {
    .name = "cells",
    .target = AC_TARGET_OPENCL,
    .strides.outputs = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_box_grid),
    .plan = ac_box_grid_plan,
    .pack = ac_box_grid_pack,
    .run = run_grid,
};

static ac_status run_transform(const ac_call *call)
{
    const ac_operand *dst = &call->outputs[0];
    ac_box_transform transform = ac_box_transform_of(call->params);
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_boxes, "transform_boxes");
    ac_cl_image(&launch, &call->inputs[0]);
    ac_cl_image(&launch, &call->inputs[1]);
    ac_cl_image(&launch, dst);
    ac_cl_bytes(&launch, &transform, sizeof transform);
    return ac_cl_run(&launch, dst->info.shape[1] / 4, dst->info.shape[0], 1);
}

const ac_implementation ac_box_transform_cl = {
    .name = "boxes",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run_transform,
};
