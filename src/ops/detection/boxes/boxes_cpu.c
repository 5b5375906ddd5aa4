#include "ops/detection/boxes/boxes.h"

static void place_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_box_kernels *kernels = AC_KERNEL(call, ac_box_table);
    for (int row = (int)begin; row < end; row++)
        kernels->place(call->outputs[0].at.data, ac_box_grid_source(call).data, call->state, row);
}

static ac_status run_grid(const ac_call *call)
{
    const ac_box_grid *grid = call->state;
    ac_parallel_for(call, grid->height, (int64_t)8 * grid->width * grid->boxes, place_rows, call);
    return AC_OK;
}

const ac_implementation ac_box_grid_cpu = {
    .name = "cells",
    .state_size = sizeof(ac_box_grid),
    .plan = ac_box_grid_plan,
    .pack = ac_box_grid_pack,
    .run = run_grid,
};

static void transform_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_box_kernels *kernels = AC_KERNEL(call, ac_box_table);
    const ac_operand *boxes = &call->inputs[0], *deltas = &call->inputs[1];
    size_t columns = (size_t)boxes->info.shape[1];
    ac_box_transform transform = ac_box_transform_of(call->params);
    kernels->transform(ac_row(&call->outputs[0], begin),
                       (const float *)ac_row(boxes, begin) + columns - 4, columns,
                       ac_row(deltas, begin), (size_t)(end - begin),
                       (size_t)deltas->info.shape[1] / 4, &transform);
}

static ac_status run_transform(const ac_call *call)
{
    const int64_t *shape = call->outputs[0].info.shape;
    ac_parallel_for(call, shape[0], 24 * shape[1], transform_rows, call);
    return AC_OK;
}

const ac_implementation ac_box_transform_cpu = {.name = "boxes", .run = run_transform};
