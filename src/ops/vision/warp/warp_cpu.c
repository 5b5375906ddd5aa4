/* dst is walked in tiles, so that a rotated src is too. */
#include "ops/vision/warp/warp.h"

#include <string.h>

enum { TILE_ROWS = 16, GATHER_BYTES = 4 };

typedef struct job {
    const ac_call *call;
    ac_warp_source src;
    float matrix[9];
} job;

static size_t row_bytes(const ac_tensor_info *image)
{
    return (size_t)image->shape[1] * image->channels;
}

static const char *plan(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    if (ac_info_span(src) > INT32_MAX)
        return "src spans 2 GiB or more";
    if (row_bytes(src) < GATHER_BYTES)
        call->scratch_bytes = (size_t)src->shape[0] * GATHER_BYTES;
    return NULL;
}

static void warp_run(const job *work, int64_t x, int64_t y)
{
    const ac_call *call = work->call;
    const ac_warp_params *params = call->params;
    const ac_warp_kernels *kernels = AC_KERNEL(call, ac_warp_table);
    const ac_operand *dst = &call->outputs[0];
    _Alignas(AC_ALIGNMENT) ac_warp_positions positions;
    positions.count = (size_t)ac_min(AC_WARP_RUN, dst->info.shape[1] - x);
    positions.bilinear = params->interpolation == AC_INTERPOLATION_BILINEAR;
    if (call->op->variant == AC_WARP_REMAP)
        kernels->look_up(&positions, (const float *)ac_row(&call->inputs[1], y) + x,
                         (const float *)ac_row(&call->inputs[2], y) + x);
    else
        kernels->project(&positions, work->matrix, call->op->variant == AC_WARP_PERSPECTIVE,
                         (int32_t)x, (int32_t)y);
    kernels->sample((uint8_t *)ac_row(dst, y) + x * dst->info.channels, &work->src, &positions);
}

static void warp_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *work = argument;
    for (int64_t top = begin; top < end; top += TILE_ROWS)
        for (int64_t x = 0; x < work->call->outputs[0].info.shape[1]; x += AC_WARP_RUN)
            for (int64_t y = top; y < ac_min(top + TILE_ROWS, end); y++)
                warp_run(work, x, y);
}

static ac_warp_source open_source(const ac_call *call)
{
    const ac_warp_params *params = call->params;
    const ac_operand *image = &call->inputs[0];
    ac_warp_source src = {
        .pixels = image->at.data,
        .height = (int32_t)image->info.shape[0],
        .width = (int32_t)image->info.shape[1],
        .channels = image->info.channels,
        .row_stride = (int32_t)image->info.strides[0],
        .border = params->border,
        .border_value = (uint8_t)params->border_value,
    };
    if (row_bytes(&image->info) < GATHER_BYTES) {
        src.pixels = call->scratch.data;
        src.row_stride = GATHER_BYTES;
        for (int32_t y = 0; y < src.height; y++)
            memcpy(ac_advance(src.pixels, y * GATHER_BYTES), ac_row(image, y),
                   row_bytes(&image->info));
    }
    return src;
}

static ac_status run(const ac_call *call)
{
    job work = {.call = call, .src = open_source(call)};
    const ac_operand *matrix = &call->inputs[1];
    for (int y = 0; call->op->variant != AC_WARP_REMAP && y < matrix->info.shape[0]; y++)
        memcpy(work.matrix + 3 * y, ac_row(matrix, y), 3 * sizeof(float));
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_parallel_for(call, dst->shape[0], 32 * (int64_t)row_bytes(dst), warp_rows, &work);
    return AC_OK;
}

const ac_implementation ac_warp_cpu = {
    .name = "gather",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .plan = plan,
    .run = run,
};
