#include "ops/neural/quantized.h"

typedef struct layer {
    array *src, *weights;
    ac_convolution_params *params;
    int size[2], kernel[2], channels, columns; /* the last two of one group */
} layer;

static int64_t window_sum(const layer *of, int64_t image, int64_t y, int64_t x, int64_t output)
{
    const ac_convolution_params *params = of->params;
    int64_t sum = 0, first = output / of->columns * of->channels;
    for (int64_t i = 0; i < of->kernel[0]; i++) {
        for (int64_t j = 0; j < of->kernel[1]; j++) {
            int64_t line = y * params->stride[0] + i * params->dilation[0] - params->padding.top;
            int64_t at = x * params->stride[1] + j * params->dilation[1] - params->padding.left;
            bool inside = line >= 0 && line < of->size[0] && at >= 0 && at < of->size[1];
            for (int c = 0; inside && c < of->channels; c++)
                sum += steps_at(of->src, array_nhwc(of->src, image, line, at, first + c)) *
                       steps_at(of->weights, array_nhwc(of->weights, output, i, j, c));
        }
    }
    return sum;
}

/* The kernel and the parameters are chosen; the input has `spare` pixels beyond one window. */
static void check_layer(sweep *s, layer of, const int *spare)
{
    ac_convolution_params *params = of.params;
    const int padding[] = {params->padding.top + params->padding.bottom,
                           params->padding.left + params->padding.right};
    int out[2], groups = params->groups;
    for (int axis = 0; axis < 2; axis++) {
        of.size[axis] = (of.kernel[axis] - 1) * params->dilation[axis] + 1 + spare[axis];
        out[axis] = (spare[axis] + padding[axis]) / params->stride[axis] + 1;
    }
    ac_layout layout = sweep_int(s, 0, 1), weights_layout = sweep_int(s, 0, 1);
    int64_t batch = sweep_int(s, 1, 2), outputs = (int64_t)groups * of.columns;
    int64_t inputs = (int64_t)groups * of.channels;
    int64_t depth = (int64_t)of.kernel[0] * of.kernel[1] * of.channels;
    of.src = any_bytes(s, nhwc_info(AC_TYPE_U8, layout, batch, of.size[0], of.size[1], inputs),
                       ACTIVATION_TYPES, -1);
    of.weights = any_bytes(
        s, nhwc_info(AC_TYPE_U8, weights_layout, outputs, of.kernel[0], of.kernel[1], of.channels),
        BYTE_TYPES, 0);
    array *bias = any_bias(s, outputs);
    array *dst =
        layer_output(s, nhwc_info(AC_TYPE_U8, layout, batch, out[0], out[1], outputs), depth);
    if (s->number % 4 == 3 && !of.weights->info.quantization.scales) { /* which gives ties */
        of.src->info.quantization.scale = dst->info.quantization.scale;
        of.weights->info.quantization.scale = 0x1p-7f;
    }
    params->activation = any_clamp(s, dst->info.quantization.scale);
    s->implementation = of.columns == 1 ? "depthwise_int8" : "gemm_int8";

    for (int64_t i = 0; i < dst->count; i++) {
        int64_t c = i % outputs, x = i / outputs % out[1], line = i / outputs / out[1];
        int64_t sum = window_sum(&of, line / out[0], line % out[0], x, c) + bias_at(bias, c);
        double scale = (double)scale_of(&of.src->info, 0) * scale_of(&of.weights->info, c * depth);
        set_requantized(dst, array_nhwc(dst, line / out[0], line % out[0], x, c), sum, scale,
                        params->activation);
    }
}

static layer any_layer(sweep *s, int largest_kernel)
{
    ac_convolution_params *params = sweep_params(s, sizeof *params);
    layer of = {.params = params, .channels = 1, .columns = 1};
    int *before[] = {&params->padding.top, &params->padding.left};
    int *after[] = {&params->padding.bottom, &params->padding.right};
    for (int axis = 0; axis < 2; axis++) {
        of.kernel[axis] = sweep_int(s, 1, largest_kernel);
        params->stride[axis] = sweep_int(s, 1, 2);
        params->dilation[axis] = sweep_int(s, 1, 2);
        *before[axis] = sweep_int(s, 0, 2);
        *after[axis] = sweep_int(s, 0, 2);
    }
    return of;
}

#define CONVOLVE ac_convolution_configure(in[0], in[1], in[2], NULL, out[0], params, function)

SWEEP(convolution, 48, CONVOLVE)
{
    layer of = any_layer(s, 3);
    of.params->groups = sweep_int(s, 1, 2);
    of.channels = sweep_int(s, 1, s->number % 2 ? 4 : 40);
    of.columns = sweep_int(s, 2, 20);
    int spare[] = {sweep_int(s, 0, s->small ? 2 : 6), 0};
    spare[1] = s->number == 1 ? 130 : sweep_int(s, 0, s->small ? 2 : 6);
    check_layer(s, of, spare);
}

/* These are read where they lie, if their length is whole steps. */
SWEEP(pointwise_convolution, 24, CONVOLVE)
{
    layer of = {.params = sweep_params(s, sizeof *of.params), .kernel = {1, 1}};
    *of.params = (ac_convolution_params){.stride = {1, 1}, .dilation = {1, 1}};
    of.params->groups = sweep_int(s, 1, 2);
    of.channels = s->number % 4 ? 8 * sweep_int(s, 1, 5) : sweep_int(s, 2, 20);
    of.columns = s->number % 3 ? 8 * sweep_int(s, 1, s->small ? 5 : 18) : sweep_length(s) + 1;
    check_layer(s, of, (int[]){s->number % 2, sweep_int(s, 0, 6)});
}

SWEEP(depthwise_convolution, 40, CONVOLVE)
{
    layer of = any_layer(s, 5);
    if (s->number % 3)
        of.kernel[0] = of.kernel[1] = 3;
    bool is_wide = s->number == 1; /* enough to be cut into parts */
    of.params->groups = is_wide ? 17 : sweep_length(s) + 1;
    int spare[] = {sweep_int(s, 0, s->small || is_wide ? 1 : 4), 0};
    spare[1] = is_wide ? 300 : sweep_int(s, 0, s->small ? 2 : 6);
    check_layer(s, of, spare);
}

/* On AArch64, 3x3 goes along a line with eight channels, and other sizes take several pixels. */
SWEEP(depthwise_convolution_along_lines, 48, CONVOLVE)
{
    layer of = any_layer(s, 1);
    of.kernel[0] = of.kernel[1] = s->number % 6 == 5 ? 5 : 3;
    of.params->dilation[1] = 1;
    of.params->groups = s->number % 2 ? sweep_int(s, 16, 27) : 8;
    int spare[] = {sweep_int(s, 0, 2), 0};
    spare[1] = sweep_int(s, 0, 17);
    check_layer(s, of, spare);
}
