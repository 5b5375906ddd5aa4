#include "ops/activations.h"

typedef struct layer {
    ac_hybrid_convolution_params *params;
    int kernel[2], spare[2]; /* the latter are the input's pixels beyond one window */
    int channels, columns;   /* of one group */
    array *src, *weights, *zero_points, *src_zero_point;
} layer;

static double value_or(const array *values, int64_t index, double absent)
{
    return values ? array_get(values, values->count == 1 ? 0 : index) : absent;
}

static int64_t window_sum(const layer *of, const int *size, const int64_t *at)
{
    const ac_hybrid_convolution_params *params = of->params;
    double src_zero = value_or(of->src_zero_point, 0, 0), sum = 0;
    double weight_zero = value_or(of->zero_points, at[3], params->weight_zero_point);
    int64_t first = at[3] / of->columns * of->channels;
    for (int tap = 0; tap < of->kernel[0] * of->kernel[1]; tap++) {
        int64_t i = tap / of->kernel[1], j = tap % of->kernel[1];
        int64_t y = at[1] * params->stride[0] + i * params->dilation[0] - params->padding.top;
        int64_t x = at[2] * params->stride[1] + j * params->dilation[1] - params->padding.left;
        for (int c = 0; y >= 0 && y < size[0] && x >= 0 && x < size[1] && c < of->channels; c++)
            sum += (array_get(of->src, array_nhwc(of->src, at[0], y, x, first + c)) - src_zero) *
                   (array_get(of->weights, array_nhwc(of->weights, at[3], i, j, c)) - weight_zero);
    }
    return (int64_t)sum;
}

/* The next input, two times in three and only if it is allowed. */
static array *perhaps(sweep *s, bool is_allowed, ac_tensor_info info, double most)
{
    if (sweep_one_in(s, 3) || !is_allowed)
        return sweep_no_input(s);
    array *values = sweep_input(s, info);
    if (most != 0)
        sweep_fill(s, values, -most, most);
    return values;
}

static void check_layer(sweep *s, layer of)
{
    ac_hybrid_convolution_params *params = of.params;
    const int padding[] = {params->padding.top + params->padding.bottom,
                           params->padding.left + params->padding.right};
    int size[2], out[2];
    for (int axis = 0; axis < 2; axis++) {
        size[axis] = (of.kernel[axis] - 1) * params->dilation[axis] + 1 + of.spare[axis];
        out[axis] = (of.spare[axis] + padding[axis]) / params->stride[axis] + 1;
    }
    ac_layout layout = sweep_int(s, 0, 1), weights_layout = sweep_int(s, 0, 1);
    ac_data_type src_type = s->number % 4 ? AC_TYPE_U8 : AC_TYPE_S8;
    ac_data_type weights_type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S8;
    int64_t batch = sweep_int(s, 1, 2), outputs = (int64_t)params->groups * of.columns;
    bool is_scaled = !sweep_one_in(s, 4);
    ac_tensor_info vector = ac_array_info(AC_TYPE_F32, AC_LIST(outputs));
    ac_tensor_info result =
        nhwc_info(is_scaled ? AC_TYPE_F32 : AC_TYPE_S32, layout, batch, out[0], out[1], outputs);

    of.src = sweep_input(s, nhwc_info(src_type, layout, batch, size[0], size[1],
                                      (int64_t)params->groups * of.channels));
    of.weights = sweep_input(s, nhwc_info(weights_type, weights_layout, outputs, of.kernel[0],
                                          of.kernel[1], of.channels));
    array *scales = is_scaled ? sweep_input(s, vector) : sweep_no_input(s);
    if (scales)
        sweep_fill(s, scales, -1e-4, 1e-4);
    ac_list zero_points = s->number % 4 ? AC_LIST(outputs) : AC_LIST(1);
    of.zero_points = perhaps(s, s->number % 3 == 0, ac_array_info(weights_type, zero_points), 0);
    if (!of.zero_points && !sweep_one_in(s, 4))
        params->weight_zero_point = sweep_int(s, 0, 255) - (weights_type == AC_TYPE_S8 ? 128 : 0);
    array *bias = perhaps(s, is_scaled, vector, 1), *residual = perhaps(s, is_scaled, result, 1);
    array *src_scale = perhaps(s, is_scaled, ac_array_info(AC_TYPE_F32, (ac_list){0}), 2);
    of.src_zero_point = perhaps(s, true, ac_array_info(src_type, (ac_list){0}), 0);
    array *offsets = perhaps(s, true, ac_array_info(AC_TYPE_S32, AC_LIST(outputs)), 9000);
    if (is_scaled)
        params->activation = sweep_activation(s);
    s->tolerance = params->activation.kind == AC_ACTIVATION_NONE ? 0 : 1e-5;
    s->implementation = of.columns == 1 ? "depthwise_int8" : "gemm_int8";

    array *dst = sweep_output(s, result);
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t c = i % outputs, line = i / outputs / out[1];
        int64_t at[] = {line / out[0], line % out[0], i / outputs % out[1], c};
        int64_t place = array_nhwc(dst, at[0], at[1], at[2], c);
        double value = (double)window_sum(&of, size, at) + value_or(offsets, c, 0);
        if (is_scaled) {
            float multiplier = (float)value_or(src_scale, 0, 1) * (float)array_get(scales, c);
            float sum = (float)value * multiplier + (float)value_or(bias, c, 0);
            value = activate(params->activation, sum + (float)value_or(residual, place, 0));
        }
        array_set(dst, place, value);
    }
}

static layer draw_window(sweep *s, int largest_kernel)
{
    ac_hybrid_convolution_params *params = sweep_params(s, sizeof *params);
    layer of = {params, .channels = 1, .columns = 1};
    for (int axis = 0; axis < 2; axis++) {
        of.kernel[axis] = sweep_int(s, 1, largest_kernel);
        of.spare[axis] = sweep_int(s, 0, s->small ? 2 : 5);
        params->stride[axis] = sweep_int(s, 1, 2);
        params->dilation[axis] = sweep_int(s, 1, 2);
    }
    int sides[4] = {0};
    for (int side = 0; side < 4 && s->number % 5 != 4; side++)
        sides[side] = sweep_int(s, 0, 2);
    params->padding = (ac_padding){sides[0], sides[1], sides[2], sides[3]};
    return of;
}

#define CONVOLVE                                                                                   \
    ac_hybrid_convolution_configure(in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7], in[8], \
                                    out[0], params, function)

SWEEP(hybrid_convolution, 60, CONVOLVE)
{
    layer of = draw_window(s, s->number % 5 == 4 ? 1 : 3);
    of.params->groups = sweep_int(s, 1, 2);
    of.channels = sweep_int(s, 1, s->number % 2 ? 4 : 24);
    of.columns = s->number % 2 ? sweep_length(s) + 1 : sweep_int(s, 2, 20);
    if (s->number == 1 || s->number == 6) /* several blocks of rows */
        of.spare[1] = s->small ? 130 : 500;
    check_layer(s, of);
}

SWEEP(hybrid_depthwise_convolution, 60, CONVOLVE)
{
    layer of = draw_window(s, 5);
    if (s->number % 2)
        of.kernel[0] = of.kernel[1] = 3;
    of.params->groups = sweep_length(s) + 1;
    if (s->number == 1 || s->number == 6) /* several parts in a line */
        of.spare[1] = 300;
    check_layer(s, of);
}
