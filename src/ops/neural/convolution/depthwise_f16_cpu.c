/* Depthwise convolution in half arithmetic. Each output row has a table of the pixels under it, so
 * the kernel knows nothing of padding. */
#include "ops/neural/convolution/depthwise_f16.h"

#include <string.h>

enum { LANES = AC_DEPTHWISE_F16_LANES, HALF = sizeof(uint16_t), WIDEST_TABLE = 1 << 16 };

typedef struct state {
    ac_window window;
    int64_t width;       /* of the table */
    size_t zeros_offset; /* of a pixel of zeros, in packed memory */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_window *window = &self->window;
    const int64_t *dst = call->outputs[0].info.shape;
    const char *reason = ac_f16_declines(call);
    reason = reason ? reason : ac_depthwise_declines(call);
    if (reason)
        return reason;
    self->window = ac_convolution_window(call);
    self->width = (dst[2] - 1) * window->stride[1] + ac_window_reach(window, 1);
    int64_t taps = window->size[0] * window->size[1];
    if (dst[3] < LANES || dst[3] != call->inputs[AC_SRC].info.shape[3])
        return "it takes 8 channels or more, and one filter for each";
    if (taps > AC_F16_RUN || self->width > WIDEST_TABLE)
        return "the kernel or the padded input is too large";
    call->packed_bytes = ac_size_multiply(ac_round_up(dst[3], LANES) * HALF, 1 + taps);
    self->zeros_offset = ac_reserve(&call->packed_bytes, (size_t)dst[3] * HALF);
    call->thread_scratch_bytes = (size_t)(window->size[0] * self->width) * sizeof(void *);
    return NULL;
}

static void pack(const ac_call *call)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    const int64_t *shape = weights->info.shape, taps = shape[1] * shape[2];
    const size_t *strides = weights->info.strides;
    uint16_t *packed = memset(call->packed.data, 0, call->packed_bytes);
    for (int64_t next = 0; next < shape[0]; next += LANES, packed += (1 + taps) * LANES) {
        for (int64_t lane = 0; lane < LANES; lane++) {
            int64_t channel = ac_min(next, shape[0] - LANES) + lane;
            if (bias->present)
                packed[lane] = *(const uint16_t *)ac_row(bias, channel);
            for (int64_t tap = 0; tap < taps; tap++)
                packed[(1 + tap) * LANES + lane] = *(const uint16_t *)ac_advance(
                    ac_row(weights, channel),
                    tap / shape[2] * strides[1] + tap % shape[2] * strides[2]);
        }
    }
}

static void *line_of(const ac_operand *operand, int64_t image, int64_t y)
{
    return operand->present ? ac_advance(ac_row(operand, image), y * operand->info.strides[1])
                            : NULL;
}

static void fill_table(const ac_call *call, const uint16_t **table, int64_t image, int64_t y)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const ac_operand *src = &call->inputs[AC_SRC];
    const uint16_t *zeros = ac_advance(call->packed.data, self->zeros_offset);
    const int64_t width = self->width, first = ac_min(window->before[1], width);
    const size_t step = src->info.strides[2];
    ac_taps lines = ac_window_taps(window, 0, y, src->info.shape[1]);
    for (int64_t tap = 0; tap < window->size[0]; tap++, table += width) {
        int64_t x = 0;
        if (tap >= lines.first && tap < lines.end) {
            const char *pixel = line_of(src, image, lines.origin + tap * window->dilation[0]);
            for (; x < first; x++)
                table[x] = zeros;
            for (int64_t end = ac_min(first + src->info.shape[2], width); x < end; pixel += step)
                table[x++] = (const uint16_t *)pixel;
        }
        for (; x < width; x++)
            table[x] = zeros;
    }
}

static void sum_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    const ac_operand *residual = &call->inputs[AC_RESIDUAL], *dst = &call->outputs[0];
    const int64_t *shape = dst->info.shape;
    ac_depthwise_f16_row row = {
        .src = scratch,
        .width = (size_t)self->width,
        .taps = {(size_t)self->window.size[0], (size_t)self->window.size[1]},
        .stride = (size_t)self->window.stride[1],
        .dilation = (size_t)self->window.dilation[1],
        .pixels = (size_t)shape[2],
        .channels = (size_t)shape[3],
        .weights = call->packed.data,
        .residual_step = residual->info.strides[2] / HALF,
        .dst_step = dst->info.strides[2] / HALF,
    };
    bool is_fused = ac_activation_bounds(params->activation, &row.low, &row.high);
    for (int64_t item = begin; item < end; item++) {
        int64_t image = item / shape[1], y = item % shape[1];
        fill_table(call, scratch, image, y);
        row.residual = line_of(residual, image, y);
        row.dst = line_of(dst, image, y);
        AC_KERNEL(call, ac_depthwise_f16)(&row);
        if (!is_fused)
            ac_activate_f16(call, params->activation, row.dst, dst->info.strides[2], shape[2],
                            shape[3]);
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    int64_t taps = self->window.size[0] * self->window.size[1];
    ac_parallel_for(call, ac_info_extent(dst, 0, 2), ac_info_extent(dst, 2, 4) * taps / 2, sum_rows,
                    call);
    return AC_OK;
}

const ac_implementation ac_convolution_depthwise_f16_cpu = {
    .name = "f16_depthwise",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
    .run_rows = sum_rows,
};
