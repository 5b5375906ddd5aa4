#include "core/border.h"
#include "ops/vision/filter/filter.h"

ac_stencil ac_filter_stencil(const ac_filter_kernels *kernels, ac_filter filter,
                             ac_filter_params params)
{
    return (ac_stencil){
        .columns = kernels->of[filter].columns,
        .line_count = kernels->of[filter].line_count,
        .line_value_size = filter < AC_LINEAR_FILTER_COUNT ? sizeof(uint16_t) : sizeof(uint8_t),
        .kernel = kernels->of[filter].across,
        .params = &kernels->of[filter],
        .radius_x = ac_filter_radius(filter),
        .radius_y = ac_filter_radius(filter),
        .border = params.border,
        .border_value = params.border_value,
    };
}

static const char *plan(ac_call *call, const ac_filter_kernels *kernels)
{
    const ac_filter_params *params = call->params;
    bool is_float = call->inputs[0].info.type == AC_TYPE_F32;
    *(ac_stencil *)call->state =
        ac_filter_stencil(kernels, is_float ? AC_SUPPRESS_F32 : call->op->variant, *params);
    ac_stencil_plan(call);
    return NULL;
}

static void rank_block(const ac_call *call, int64_t top)
{
    const ac_stencil *stencil = call->state;
    const struct ac_filter_passes *passes = stencil->params;
    const ac_operand *src = &call->inputs[0];
    ac_rank_block block = {
        .count = (size_t)src->info.shape[1] * src->info.channels,
        .channels = (size_t)src->info.channels,
        .reflects = stencil->border == AC_BORDER_REFLECT,
    };
    for (int y = 0; y < AC_RANK_ROWS + 2; y++)
        block.src[y] =
            ac_row(src, ac_border_index(stencil->border, top + y - 1, src->info.shape[0]));
    for (int y = 0; y < AC_RANK_ROWS; y++)
        block.dst[y] = ac_row(&call->outputs[0], top + y);
    passes->block(&block);
}

/* The last item also does the rows that are left over, in a block that overlaps its own. */
static void rank_blocks(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    int64_t height = call->inputs[0].info.shape[0];
    for (int64_t item = begin; item < end; item++)
        rank_block(call, item * AC_RANK_ROWS);
    if (end == height / AC_RANK_ROWS && height % AC_RANK_ROWS)
        rank_block(call, height - AC_RANK_ROWS);
}

ac_status ac_rank_run(const ac_call *call)
{
    const ac_stencil *stencil = call->state;
    const struct ac_filter_passes *passes = stencil->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t values = src->shape[1] * src->channels;
    if (!passes->block || stencil->border == AC_BORDER_CONSTANT || src->shape[0] < AC_RANK_ROWS ||
        values < AC_RANK_LEAST_VALUES)
        return ac_stencil_run(call);
    ac_parallel_for(call, src->shape[0] / AC_RANK_ROWS, 2 * AC_RANK_ROWS * values, rank_blocks,
                    call);
    return AC_OK;
}

typedef struct linear_job {
    const ac_call *call;
    ac_linear_block block; /* without its rows */
} linear_job;

/* An output that is absent goes to a line of the scratch memory. */
static void linear_blocks(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const linear_job *job = argument;
    const ac_call *call = job->call;
    const ac_stencil *stencil = call->state;
    const struct ac_filter_passes *passes = stencil->params;
    const ac_operand *src = &call->inputs[0];
    int64_t height = src->info.shape[0], radius = stencil->radius_y;
    ac_linear_block block = job->block;
    end += end == height / AC_LINEAR_ROWS && height % AC_LINEAR_ROWS;
    for (int64_t item = begin; item < end; item++) {
        int64_t top = ac_min(item * AC_LINEAR_ROWS, height - AC_LINEAR_ROWS);
        for (int y = 0; y < AC_LINEAR_ROWS + 2 * radius; y++)
            block.src[y] = ac_row(src, ac_border_index(stencil->border, top + y - radius, height));
        for (int i = 0; i < call->output_count; i++)
            for (int y = 0; y < AC_LINEAR_ROWS; y++)
                block.dst[i][y] =
                    call->outputs[i].present ? ac_row(&call->outputs[i], top + y) : scratch;
        passes->linear_block(&block);
    }
}

static ac_status run_linear(const ac_call *call)
{
    const ac_stencil *stencil = call->state;
    const struct ac_filter_passes *passes = stencil->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int channels = src->channels, radius = stencil->radius_x;
    int64_t values = src->shape[1] * channels;
    if (!passes->linear_block || stencil->border == AC_BORDER_CONSTANT ||
        src->shape[0] < AC_LINEAR_ROWS || values < 2 * AC_LINEAR_LANES)
        return ac_stencil_run(call);
    linear_job job = {call, {.count = (size_t)values, .channels = (size_t)channels}};
    for (int tap = 0; tap <= 2 * radius; tap++) {
        for (int lane = 0; lane < AC_LINEAR_LANES; lane++) {
            int64_t x =
                ac_border_index(stencil->border, lane / channels + tap - radius, src->shape[1]);
            int64_t left = tap < radius ? x * channels + lane % channels : lane;
            job.block.edge_lanes[0][tap][lane] = (uint8_t)left;
            job.block.edge_lanes[1][2 * radius - tap][AC_LINEAR_LANES - 1 - lane] =
                (uint8_t)(AC_LINEAR_LANES - 1 - left);
        }
    }
    ac_parallel_for(call, src->shape[0] / AC_LINEAR_ROWS, 2 * AC_LINEAR_ROWS * values,
                    linear_blocks, &job);
    return AC_OK;
}

#define IMPLEMENTATION(kind, runner)                                                               \
    static const char *plan_##kind(ac_call *call)                                                  \
    {                                                                                              \
        return plan(call, AC_KERNEL(call, ac_##kind##_filters));                                   \
    }                                                                                              \
    const ac_implementation ac_##kind##_cpu = {                                                    \
        .name = "stencil",                                                                         \
        .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},                                             \
        .state_size = sizeof(ac_stencil),                                                          \
        .plan = plan_##kind,                                                                       \
        .run = (runner),                                                                           \
    }

IMPLEMENTATION(box, run_linear);
IMPLEMENTATION(gaussian3, run_linear);
IMPLEMENTATION(gaussian5, run_linear);
IMPLEMENTATION(gradient, run_linear);
IMPLEMENTATION(rank, ac_rank_run);
