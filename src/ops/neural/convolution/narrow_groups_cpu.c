#include "backends/cpu/product/product.h"
#include "ops/neural/convolution/convolution.h"
#include "ops/neural/convolution/narrow_groups.h"

#include <string.h>

enum { MOST_TAPS = 1024 };

static int64_t taps_of(const ac_call *call)
{
    return ac_info_extent(&call->inputs[AC_WEIGHTS].info, 1, 3);
}

/* Packed memory starts with a pixel of zeros, which stands for the padding. */
static size_t zeros_bytes(const ac_call *call)
{
    return ac_round_up(call->outputs[0].info.shape[3] * (int64_t)sizeof(float), AC_ALIGNMENT);
}

static const char *plan(ac_call *call)
{
    const ac_convolution_params *params = call->params;
    const ac_narrow_kernel *kernel = AC_KERNEL(call, ac_narrow_groups_f32);
    int64_t channels = call->inputs[AC_SRC].info.shape[3];
    int64_t group = call->inputs[AC_WEIGHTS].info.shape[3];
    if (group < 2 || group >= kernel->lanes || kernel->lanes % group != 0 ||
        channels < kernel->lanes || channels != call->outputs[0].info.shape[3] ||
        taps_of(call) > MOST_TAPS)
        return "it needs several groups in a vector, with as many outputs as inputs";
    call->packed_bytes = ac_size_multiply(zeros_bytes(call), 2 + taps_of(call) * group);
    call->thread_scratch_bytes = (size_t)(taps_of(call) * kernel->pixels) * sizeof(float *);
    return ac_names_one_method(params) ? "not the method asked for" : NULL;
}

/* Fills the lane of one input channel. */
static void pack_lane(const ac_call *call, float *out, int64_t channel, int lanes)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    int64_t group = weights->info.shape[3], width = weights->info.shape[2], input = channel % group;
    *out = bias->present ? *(const float *)ac_row(bias, channel) : 0;
    for (int64_t turn = group - 2; turn >= 0; turn -= 2) {
        for (int64_t i = 0; i < 2 * taps_of(call); i++) {
            int64_t output = channel - input + (input + group - turn - i % 2) % group, tap = i / 2;
            out += lanes;
            *out = ac_pixel(weights, output, tap / width, tap % width)[input * ac_step(weights, 3)];
        }
    }
}

static void pack(const ac_call *call)
{
    int lanes = AC_KERNEL(call, ac_narrow_groups_f32)->lanes;
    int64_t channels = call->outputs[0].info.shape[3];
    int64_t vectors = 1 + ac_info_extent(&call->inputs[AC_WEIGHTS].info, 1, 4);
    float *packed = ac_advance(memset(call->packed.data, 0, zeros_bytes(call)), zeros_bytes(call));
    for (int64_t c = 0; c < channels; c += lanes)
        for (int lane = 0; lane < lanes; lane++)
            pack_lane(call, packed + c * vectors + lane, ac_min(c, channels - lanes) + lane, lanes);
}

static void locate(const ac_call *call, const ac_window *window, int64_t pixel,
                   const float **pointers, int step)
{
    const ac_operand *src = &call->inputs[AC_SRC];
    const int64_t *in = src->info.shape, *out = call->outputs[0].info.shape;
    int64_t line = pixel / out[2], image = line / out[1];
    int64_t top = line % out[1] * window->stride[0] - window->before[0];
    int64_t left = pixel % out[2] * window->stride[1] - window->before[1];
    for (int64_t row = 0, y = top; row < window->size[0]; row++, y += window->dilation[0]) {
        for (int64_t column = 0; column < window->size[1]; column++, pointers += step) {
            int64_t x = left + column * window->dilation[1];
            bool is_inside = y >= 0 && y < in[1] && x >= 0 && x < in[2];
            *pointers = is_inside ? ac_pixel(src, image, y, x) : call->packed.data;
        }
    }
}

static void convolve_pixels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_convolution_params *params = call->params;
    const ac_narrow_kernel *kernel = AC_KERNEL(call, ac_narrow_groups_f32);
    ac_window window = ac_convolution_window(call);
    ac_matrix dst = ac_matrix_of(&call->outputs[0]);
    ac_matrix residual = ac_matrix_of(&call->inputs[AC_RESIDUAL]);
    const float **pointers = scratch;
    ac_narrow_tile tile = {
        .pixels = pointers,
        .taps = (size_t)taps_of(call),
        .channels = (size_t)call->outputs[0].info.shape[3],
        .group = (int)call->inputs[AC_WEIGHTS].info.shape[3],
        .packed = ac_advance(call->packed.data, zeros_bytes(call)),
        .residual_step = residual.row_stride / sizeof(float),
        .dst_step = dst.row_stride / sizeof(float),
    };
    bool is_fused = ac_activation_bounds(params->activation, &tile.low, &tile.high);
    for (int64_t first = begin; first < end; first += kernel->pixels) {
        int64_t count = ac_min(kernel->pixels, end - first);
        for (int i = 0; i < kernel->pixels; i++)
            locate(call, &window, ac_min(first + i, end - 1), pointers + i, kernel->pixels);
        tile.count = (size_t)count;
        tile.residual =
            residual.data ? ac_advance(residual.data, first * residual.row_stride) : NULL;
        tile.dst = ac_advance(dst.data, first * dst.row_stride);
        kernel->convolve(&tile);
        if (!is_fused)
            ac_activate_rows(call, params->activation, (ac_matrix){tile.dst, dst.row_stride, 0},
                             count, (int64_t)tile.channels);
    }
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    int64_t width = ((const ac_call *)argument)->outputs[0].info.shape[2];
    convolve_pixels(argument, begin * width, end * width, scratch);
}

static ac_status run(const ac_call *call)
{
    int64_t rows = ac_info_extent(&call->outputs[0].info, 0, 2);
    ac_parallel_for(call, rows, (int64_t)(call->operations / 2) / rows, run_rows, call);
    return AC_OK;
}

const ac_implementation ac_convolution_narrow_groups_cpu = {
    .name = "narrow_groups",
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
    .run_rows = run_rows,
};
