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

IMPLEMENTATION(smoothing, ac_stencil_run);
IMPLEMENTATION(gradient, ac_stencil_run);
IMPLEMENTATION(rank, ac_rank_run);
