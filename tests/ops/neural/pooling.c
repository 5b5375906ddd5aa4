#include "harness/sweep.h"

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
        double value = array_get(src, array_nhwc(src, n, at[0], at[1], channel));
        largest = fmax(largest, value);
        sum += params->kind == AC_POOLING_L2 ? value * value : value;
    }
    double average = count > 0 ? sum / count : 0;
    return params->kind == AC_POOLING_MAX  ? largest
           : params->kind == AC_POOLING_L2 ? sqrt(average)
                                           : average;
}

SWEEP(pooling, 131, ac_pooling_configure(in[0], out[0], params, function))
{
    ac_pooling_params *params = sweep_params(s, sizeof *params);
    params->kind = s->number % 3;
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
    array *src =
        sweep_input(s, nhwc_info(AC_TYPE_F32, layout, batch, axes[0].size, axes[1].size, channels));
    array *dst = sweep_output(s, nhwc_info(AC_TYPE_F32, layout, batch, height, width, channels));
    for (int pixel = 0; pixel < batch * height * width; pixel++) {
        int n = pixel / width / height, position[] = {pixel / width % height, pixel % width};
        for (int c = 0; c < channels; c++)
            array_set(dst, array_nhwc(dst, n, position[0], position[1], c),
                      pool_at(params, src, axes, n, position, c));
    }
    s->tolerance = params->kind == AC_POOLING_MAX ? 0 : 2e-6;
    s->implementation = "window";
}
