#include "ops/real_values.h"

#include <math.h>

typedef struct axis {
    int size, window, stride, dilation, before, after, outputs;
} axis;

static axis any_axis(sweep *s, bool global, bool round_up)
{
    axis a = {.size = sweep_int(s, 1, 7), .stride = 1, .dilation = 1, .outputs = 1};
    a.window = a.size;
    if (global)
        return a;
    a.window = sweep_int(s, 1, 4);
    a.stride = sweep_int(s, 1, 3);
    a.dilation = sweep_one_in(s, 4) ? 2 : 1;
    a.before = sweep_int(s, 0, a.window - 1);
    a.after = sweep_int(s, 0, a.window - 1);
    int reach = (a.window - 1) * a.dilation + 1;
    while (a.size + a.before + a.after < reach)
        a.size++;
    double steps = (double)(a.size + a.before + a.after - reach) / a.stride;
    a.outputs = 1 + (int)(round_up ? ceil(steps) : floor(steps));
    if (round_up && (a.outputs - 1) * a.stride >= a.size + a.before)
        a.outputs--;
    return a;
}

static double pool_at(const ac_pooling_params *params, const array *src, const axis *axes, int n,
                      const int *position, int channel)
{
    double largest = -INFINITY, sum = 0, count = 0;
    for (int tap = 0; tap < axes[0].window * axes[1].window; tap++) {
        int taps[] = {tap / axes[1].window, tap % axes[1].window}, at[2];
        bool inside = true, padded = true;
        for (int i = 0; i < 2; i++) {
            at[i] = position[i] * axes[i].stride + taps[i] * axes[i].dilation - axes[i].before;
            inside &= at[i] >= 0 && at[i] < axes[i].size;
            padded &= at[i] < axes[i].size + axes[i].after;
        }
        count += params->include_padding ? padded : inside;
        if (!inside)
            continue;
        double value = real_at(src, array_nhwc(src, n, at[0], at[1], channel));
        largest = fmax(largest, value);
        sum += params->kind == AC_POOLING_L2 ? value * value : value;
    }
    double average = count > 0 ? sum / count : 0;
    return params->kind == AC_POOLING_MAX  ? largest
           : params->kind == AC_POOLING_L2 ? sqrt(average)
                                           : average;
}

static double lowest_real(const ac_tensor_info *info)
{
    int lowest = info->type == AC_TYPE_QASYMM8 ? 0 : -128;
    return (double)info->quantization.scale * (lowest - info->quantization.zero_point);
}

static void make_case(sweep *s, bool is_quantized)
{
    ac_pooling_params *params = sweep_params(s, sizeof *params);
    params->kind = s->number % (is_quantized ? 2 : 3);
    params->include_padding = sweep_one_in(s, 2);
    params->round_up = sweep_one_in(s, 2);
    bool global = sweep_one_in(s, 5);
    axis axes[2];
    for (int i = 0; i < 2; i++) {
        axes[i] = any_axis(s, global, params->round_up);
        params->size[i] = global ? 0 : axes[i].window;
        params->stride[i] = axes[i].stride;
        params->dilation[i] = axes[i].dilation;
    }
    params->padding = (ac_padding){axes[0].before, axes[1].before, axes[0].after, axes[1].after};

    int batch = sweep_int(s, 1, 2), channels = sweep_length(s);
    int height = axes[0].outputs, width = axes[1].outputs;
    ac_layout layout = sweep_one_in(s, 3);
    ac_tensor_info in = nhwc_info(AC_TYPE_F32, layout, batch, axes[0].size, axes[1].size, channels);
    if (is_quantized)
        in = sweep_quantized(s, in, sweep_byte_type(s), 4);
    ac_tensor_info out = nhwc_info(in.type, layout, batch, height, width, channels);
    out.quantization = in.quantization;
    array *src = is_quantized ? sweep_quantized_input(s, in) : sweep_input(s, in);
    array *dst = is_quantized ? sweep_usual_output(s, out, 4) : sweep_output(s, out);
    for (int pixel = 0; pixel < batch * height * width; pixel++) {
        int n = pixel / width / height, position[] = {pixel / width % height, pixel % width};
        for (int c = 0; c < channels; c++) {
            int64_t index = array_nhwc(dst, n, position[0], position[1], c);
            double value = pool_at(params, src, axes, n, position, c);
            if (is_quantized)
                set_real(s, dst, index, fmax(value, lowest_real(&in)), 1e-3);
            else
                array_set(dst, index, value);
        }
    }
}

SWEEP(pooling, 131, ac_pooling_configure(in[0], out[0], params, function))
{
    make_case(s, false);
    s->tolerance = s->number % 3 == AC_POOLING_MAX ? 0 : 2e-6;
    s->implementation = "window";
}

SWEEP(quantized_pooling, 131, ac_pooling_configure(in[0], out[0], params, function))
{
    make_case(s, true);
    s->implementation = "quantized";
}

/* More values than a 16-bit sum holds, or more channels than one thread takes. */
SWEEP(quantized_global_pooling, 8, ac_pooling_configure(in[0], out[0], params, function))
{
    ((ac_pooling_params *)sweep_params(s, sizeof(ac_pooling_params)))->kind = AC_POOLING_AVERAGE;
    int side = s->number % 2 ? 3 : 23, channels = s->number % 2 ? 1030 : sweep_length(s);
    ac_tensor_info info = sweep_quantized(
        s, nhwc_info(AC_TYPE_U8, AC_LAYOUT_NHWC, 1, side, side, channels), sweep_byte_type(s), 4);
    array *src = sweep_quantized_input(s, info);
    info.shape[1] = info.shape[2] = 1;
    array *dst = sweep_usual_output(s, info, 4);
    for (int channel = 0; channel < channels; channel++) {
        double sum = 0;
        for (int pixel = 0; pixel < side * side; pixel++)
            sum += real_at(src, pixel * channels + channel);
        set_real(s, dst, channel, sum / (side * side), 1e-4);
    }
}
