#include "ops/neural/pooling/quantized_pooling.h"

#include <math.h>

/* The channels of one item of work, which lets threads share a global pooling. */
enum { CHANNEL_BLOCK = 512 };

const char *ac_plan_pooling_factors(ac_call *call)
{
    const int64_t *shape = call->outputs[0].info.shape;
    call->packed_bytes = ac_size_multiply(sizeof(float), (uint64_t)(shape[1] + shape[2]));
    return NULL;
}

void ac_pack_pooling_factors(const ac_call *call)
{
    const ac_pooling_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info, *dst = &call->outputs[0].info;
    ac_window window = ac_pooling_window(call);
    float *factor = call->packed.data;
    for (int axis = 0; axis < 2; axis++) {
        double ratio = axis ? 1 : (double)src->quantization.scale / dst->quantization.scale;
        for (int64_t i = 0; i < dst->shape[1 + axis]; i++) {
            ac_taps taps = ac_window_taps(&window, axis, i, src->shape[1 + axis]);
            int64_t count =
                params->kind == AC_POOLING_MAX ? 1 : ac_pooling_count(call, &window, axis, taps);
            *factor++ = (float)fmin(ratio / (double)ac_max(count, 1), 0x1p90);
        }
    }
}

/* How many windows from column x on have the same taps: all that are whole, or else one. */
static int64_t alike_from(const ac_call *call, const ac_window *window, int64_t x, ac_taps taps)
{
    if (taps.end - taps.first < window->size[1])
        return 1;
    int64_t room = call->inputs[0].info.shape[2] - taps.origin - ac_window_reach(window, 1);
    return ac_min(room / window->stride[1] + 1, call->outputs[0].info.shape[2] - x);
}

static void pool_row(const ac_call *call, const ac_window *window, ac_byte_patches patches,
                     int64_t y)
{
    const ac_pooling_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info, *dst = &call->outputs[0].info;
    const float *factors = call->packed.data;
    const uint8_t *image = patches.src;
    ac_byte_fold fold = params->kind == AC_POOLING_MAX ? AC_BYTE_MAX : AC_BYTE_SUM;
    ac_taps rows = ac_window_taps(window, 0, y, src->shape[1]);
    int64_t top = rows.origin + rows.first * window->dilation[0];
    for (int64_t x = 0; x < dst->shape[2]; x += (int64_t)patches.pixels) {
        ac_taps columns = ac_window_taps(window, 1, x, src->shape[2]);
        int64_t left = columns.origin + columns.first * window->dilation[1];
        patches.columns = (size_t)(columns.end - columns.first);
        patches.rows = patches.columns ? (size_t)(rows.end - rows.first) : 0;
        patches.pixels = patches.rows ? (size_t)alike_from(call, window, x, columns) : 1;
        if (patches.rows)
            patches.src = image + top * src->strides[1] + left * src->strides[2];
        patches.multiplier =
            fminf(fmaxf(factors[y] * factors[dst->shape[1] + x], AC_LEAST_MULTIPLIER),
                  AC_LARGEST_MULTIPLIER);
        AC_KERNEL(call, ac_byte_pooling)->across[fold](&patches);
        patches.dst += patches.pixels * patches.dst_step;
    }
}

static void pool_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    const size_t *strides = src->info.strides;
    ac_window window = ac_pooling_window(call);
    ac_byte_patches patches = {
        .src_end = ac_advance(src->at.data, (ptrdiff_t)ac_info_span(&src->info)),
        .src_step = (size_t)window.stride[1] * strides[2],
        .dst_step = dst->info.strides[2],
        .row_step = (size_t)window.dilation[0] * strides[1],
        .column_step = (size_t)window.dilation[1] * strides[2],
        .from = ac_byte_code_of(&src->info, (ac_activation){0}),
        .to = ac_byte_code_of(&dst->info, (ac_activation){0}),
    };
    int64_t channels = dst->info.shape[3], blocks = ac_divide_up(channels, CHANNEL_BLOCK);
    for (int64_t item = begin; item < end; item++) {
        int64_t channel = item % blocks * CHANNEL_BLOCK, row = item / blocks;
        int64_t image = row / dst->info.shape[1], y = row % dst->info.shape[1];
        patches.src = ac_advance(ac_row(src, image), channel);
        patches.dst = ac_advance(ac_row(dst, image), y * dst->info.strides[1] + channel);
        patches.channels = (size_t)ac_min(CHANNEL_BLOCK, channels - channel);
        pool_row(call, &window, patches, y);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_window window = ac_pooling_window(call);
    int64_t taps = ac_min(window.size[0] * window.size[1], 1 << 16);
    int64_t bytes = dst->shape[2] * ac_min(dst->shape[3], CHANNEL_BLOCK) * taps;
    ac_parallel_for(call, ac_info_extent(dst, 0, 2) * ac_divide_up(dst->shape[3], CHANNEL_BLOCK),
                    bytes / (int64_t)sizeof(float), pool_items, call);
    return AC_OK;
}

const ac_implementation ac_quantized_pooling_cpu = {
    .name = "quantized",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .is_quantized = true,
    .plan = ac_plan_pooling_factors,
    .pack = ac_pack_pooling_factors,
    .run = run,
};
