/* Inputs on which other libraries have failed their users. convolution.c has those of its own. */
#include "harness/sweep.h"

#include <math.h>
#include <string.h>

static void output_of(sweep *s, ac_tensor_info info, const float *values)
{
    array *dst = sweep_output(s, info);
    memcpy(dst->values, values, (size_t)dst->count * sizeof *values);
    s->tolerance = 1e-6;
}

SWEEP(softmax_counts_axes_as_numpy_does, 4, ac_softmax_configure(in[0], out[0], params, function))
{
    static const float values[] = {4, 5, 8, 2, 9, 15};
    static const float shares[] = {0.0171478f, 0.0466126f, 0.9362396f,
                                   0.0000023f, 0.0024726f, 0.9975251f};
    ((ac_softmax_params *)sweep_params(s, sizeof(ac_softmax_params)))->axis = AC_LIST(1);
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(2, 3, 1, 1)));
    memcpy(src->values, values, sizeof values);
    output_of(s, src->info, shares);
}

SWEEP(tanh_of_large_values_is_one, 4, ac_activation_configure(in[0], out[0], params, function))
{
    *(ac_activation *)sweep_params(s, sizeof(ac_activation)) =
        (ac_activation){AC_ACTIVATION_TANH, 1, 1};
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(10)));
    for (int i = 0; i < 10; i++)
        array_set(src, i, 10 * i);
    output_of(s, src->info, (const float[]){0, 1, 1, 1, 1, 1, 1, 1, 1, 1});
}

static double window_maximum(const array *image, int channel, int y, int x)
{
    double largest = -INFINITY;
    for (int tap = 0; tap < 9; tap++) {
        int row = 2 * y - 1 + tap / 3, column = 2 * x - 1 + tap % 3;
        if (row >= 0 && column >= 0)
            largest = fmax(largest, array_get(image, array_nhwc(image, 0, row, column, channel)));
    }
    return largest;
}

TEST(max_pooling_after_a_convolution_gives_the_window_maxima)
{
    enum { CHANNELS = 24 };
    int size = test_is_small() ? 12 : 112, half = size / 2;
    sweep values = {0};
    array *pixels = sweep_input(&values, nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 1, size, size, 3));
    array *weights =
        sweep_input(&values, nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, CHANNELS, 3, 3, 3));
    ac_convolution_params convolution = {.padding = {1, 1, 1, 1},
                                         .activation.kind = AC_ACTIVATION_RELU};
    ac_pooling_params pooling = {.size = {3, 3}, .stride = {2, 2}, .padding = {1, 1, 1, 1}};
    FOR_EACH_CONTEXT (context) {
        ac_tensor *between = test_empty_tensor(context), *dst = test_empty_tensor(context);
        ac_function **convolve = test_function(), **pool = test_function();
        CHECK_OK(ac_convolution_configure(test_tensor(context, pixels->info, pixels->values),
                                          test_tensor(context, weights->info, weights->values),
                                          NULL, NULL, between, &convolution, convolve));
        CHECK_OK(ac_pooling_configure(between, dst, &pooling, pool));
        CHECK_OK(ac_function_run(*convolve));
        CHECK_OK(ac_function_run(*pool));

        array image = array_from_tensor(between), actual = array_from_tensor(dst);
        array expected = array_of(nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 1, half, half, CHANNELS));
        for (int i = 0; i < expected.count; i++)
            array_set(&expected, i,
                      window_maximum(&image, i / half / half, i / half % half, i % half));
        array_check(&actual, &expected, 0);
    }
}

SWEEP(quantized_max_pooling_of_narrow_planes, 7,
      ac_pooling_configure(in[0], out[0], params, function))
{
    *(ac_pooling_params *)sweep_params(s, sizeof(ac_pooling_params)) =
        (ac_pooling_params){.size = {2, 2}, .stride = {2, 2}};
    int width = 2 + s->number;
    ac_tensor_info info = nhwc_info(AC_TYPE_QASYMM8_SIGNED, AC_LAYOUT_NCHW, 1, 2, width, 1);
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 3};
    array *src = sweep_input(s, info);
    for (int i = 0; i < src->count; i++)
        array_set(src, i, -1 - i);
    info.shape[2] = 1;
    info.shape[3] = width / 2;
    array *dst = sweep_output(s, info);
    for (int x = 0; x < dst->count; x++)
        array_set(dst, x, -1 - 2 * x);
}
