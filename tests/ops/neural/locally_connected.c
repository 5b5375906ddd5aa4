#include "ops/activations.h"

SWEEP(locally_connected, 32,
      ac_locally_connected_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_locally_connected_params *params = sweep_params(s, sizeof *params);
    params->activation = sweep_activation(s);
    params->padding = (ac_padding){s->number % 2, s->number % 3, s->number / 2 % 2, 0};
    int before[] = {params->padding.top, params->padding.left}, kernel[2], size[2], out[2];
    for (int axis = 0; axis < 2; axis++) {
        params->stride[axis] = sweep_int(s, 1, 2);
        kernel[axis] = sweep_int(s, 1, 3);
        size[axis] = kernel[axis] + sweep_int(s, 0, 2);
        int padded = size[axis] + before[axis] + (axis ? 0 : params->padding.bottom);
        out[axis] = (padded - kernel[axis]) / params->stride[axis] + 1;
    }
    int batch = sweep_int(s, 1, 2), inputs = sweep_int(s, 1, 9), outputs = sweep_int(s, 1, 19);
    int positions = out[0] * out[1], taps = kernel[0] * kernel[1];
    ac_layout layout = sweep_one_in(s, 3);
    bool is_planar = sweep_one_in(s, 2);
    ac_tensor_info filters = ac_array_info(
        AC_TYPE_F32, is_planar ? AC_LIST(positions, outputs, inputs, kernel[0], kernel[1])
                               : AC_LIST(positions, outputs, kernel[0], kernel[1], inputs));
    filters.layout = is_planar ? AC_LAYOUT_NCHW : AC_LAYOUT_NHWC;

    array *src = sweep_input(s, nhwc_info(AC_TYPE_F32, layout, batch, size[0], size[1], inputs));
    array *weights = sweep_input(s, filters);
    array *bias = sweep_one_in(s, 4)
                      ? sweep_no_input(s)
                      : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(positions, outputs)));
    array *dst = sweep_output(s, nhwc_info(AC_TYPE_F32, layout, batch, out[0], out[1], outputs));
    for (int i = 0; i < dst->count; i++) {
        int n = i / outputs / positions, filter = i % (positions * outputs);
        int row = filter / outputs / out[1], column = filter / outputs % out[1];
        double sum = bias ? array_get(bias, filter) : 0;
        for (int k = 0; k < taps * inputs; k++) {
            int tap = is_planar ? k % taps : k / inputs, c = is_planar ? k / taps : k % inputs;
            int y = row * params->stride[0] + tap / kernel[1] - before[0];
            int x = column * params->stride[1] + tap % kernel[1] - before[1];
            if (y >= 0 && y < size[0] && x >= 0 && x < size[1])
                sum += array_get(src, array_nhwc(src, n, y, x, c)) *
                       array_get(weights, filter * taps * inputs + k);
        }
        array_set(dst, array_nhwc(dst, n, row, column, i % outputs),
                  activate(params->activation, sum));
    }
    s->tolerance = 2e-5;
    s->implementation = "direct";
}

TEST(locally_connected_needs_filters_for_each_position)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 4, 5, 2)), NULL);
    ac_tensor *weights =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(4, 1, 3, 3, 2)), NULL);
    CHECK_ERROR(
        ac_locally_connected_configure(src, weights, NULL, test_empty_tensor(context), NULL, NULL),
        AC_ERROR_INVALID, "weights are for 4 positions, but dst has 2x3");
}
