#include "ops/activations.h"

typedef struct problem {
    int batch, size[2], kernel[2], group_inputs, group_outputs;
    ac_convolution_params params;
} problem;

static double convolve_at(const problem *p, const array *src, const array *weights, int n, int y,
                          int x, int output)
{
    const ac_convolution_params *params = &p->params;
    const float *pixels = src->values, *taps = weights->values;
    int first_input = output / p->group_outputs * p->group_inputs;
    double sum = 0;
    for (int ky = 0; ky < p->kernel[0]; ky++) {
        for (int kx = 0; kx < p->kernel[1]; kx++) {
            int row = y * params->stride[0] + ky * params->dilation[0] - params->padding.top;
            int column = x * params->stride[1] + kx * params->dilation[1] - params->padding.left;
            if (row < 0 || row >= p->size[0] || column < 0 || column >= p->size[1])
                continue;
            for (int c = 0; c < p->group_inputs; c++)
                sum += (double)pixels[array_nhwc(src, n, row, column, first_input + c)] *
                       taps[array_nhwc(weights, output, ky, kx, c)];
        }
    }
    return sum;
}

static int output_size(const problem *p, int axis)
{
    ac_padding padding = p->params.padding;
    int padded =
        p->size[axis] + (axis ? padding.left + padding.right : padding.top + padding.bottom);
    return (padded - (p->kernel[axis] - 1) * p->params.dilation[axis] - 1) /
               p->params.stride[axis] +
           1;
}

static void expect_convolution(sweep *s, problem p)
{
    p.params.activation = sweep_activation(s);
    *(ac_convolution_params *)sweep_params(s, sizeof p.params) = p.params;
    int outputs = p.group_outputs * p.params.groups;
    int height = output_size(&p, 0), width = output_size(&p, 1);
    ac_layout layout = sweep_one_in(s, 4), weight_layout = sweep_one_in(s, 2);
    ac_tensor_info info = nhwc_info(AC_TYPE_F32, layout, p.batch, height, width, outputs);

    array *src = sweep_input(s, nhwc_info(AC_TYPE_F32, layout, p.batch, p.size[0], p.size[1],
                                          p.group_inputs * p.params.groups));
    array *weights = sweep_input(s, nhwc_info(AC_TYPE_F32, weight_layout, outputs, p.kernel[0],
                                              p.kernel[1], p.group_inputs));
    array *bias = sweep_one_in(s, 4) ? sweep_no_input(s)
                                     : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(outputs)));
    array *residual = sweep_one_in(s, 2) ? sweep_no_input(s) : sweep_input(s, info);
    sweep_fill(s, weights, -0.25, 0.25);
    array *dst = sweep_output(s, info);
    for (int pixel = 0; pixel < p.batch * height * width; pixel++) {
        int n = pixel / width / height, y = pixel / width % height, x = pixel % width;
        for (int output = 0; output < outputs; output++) {
            int64_t i = array_nhwc(dst, n, y, x, output);
            double sum = convolve_at(&p, src, weights, n, y, x, output) +
                         (bias ? array_get(bias, output) : 0) +
                         (residual ? array_get(residual, i) : 0);
            array_set(dst, i, activate(p.params.activation, sum));
        }
    }
    s->tolerance = 2e-5;
}

static problem any_geometry(sweep *s, int largest_kernel, int most_outputs)
{
    problem p = {.batch = sweep_int(s, 1, 2), .params.groups = 1};
    int *sides[] = {&p.params.padding.top, &p.params.padding.left, &p.params.padding.bottom,
                    &p.params.padding.right};
    for (int axis = 0; axis < 2; axis++) {
        p.kernel[axis] = sweep_int(s, 1, largest_kernel);
        p.params.stride[axis] = sweep_one_in(s, 2) ? 1 : sweep_int(s, 1, 3);
        p.params.dilation[axis] = sweep_one_in(s, 4) ? sweep_int(s, 2, 3) : 1;
        *sides[axis] = sweep_int(s, 0, p.kernel[axis] > 1 ? 4 : sweep_one_in(s, 8));
        *sides[axis + 2] = sweep_int(s, 0, p.kernel[axis] > 1 ? 4 : sweep_one_in(s, 8));
        int least =
            (p.kernel[axis] - 1) * p.params.dilation[axis] + 1 - *sides[axis] - *sides[axis + 2];
        p.size[axis] = (least > 1 ? least : 1) + sweep_int(s, 0, most_outputs);
    }
    return p;
}

#define CONVOLUTION ac_convolution_configure(in[0], in[1], in[2], in[3], out[0], params, function)

SWEEP(convolution, 131, CONVOLUTION)
{
    problem p = any_geometry(s, s->small ? 3 : 5, s->small ? 3 : 8);
    p.params.groups = sweep_one_in(s, 3) ? sweep_int(s, 2, 3) : 1;
    p.group_inputs = sweep_int(s, 2, sweep_one_in(s, 3) ? 40 : 5);
    p.group_outputs = 1 + (sweep_length(s) - 1) / p.params.groups;
    expect_convolution(s, p);
    s->implementation = "gemm";
}

SWEEP(convolution_pointwise, 60, CONVOLUTION)
{
    problem p = any_geometry(s, 1, s->small ? 6 : 24);
    p.params.groups = sweep_one_in(s, 3) ? 2 : 1;
    p.group_inputs = sweep_int(s, 2, 20);
    p.group_outputs = sweep_length(s);
    expect_convolution(s, p);
    s->implementation = "gemm";
}

/* More than one block of the depth, as whole taps and as parts of one. */
SWEEP(convolution_deep, 16, CONVOLUTION)
{
    problem p = any_geometry(s, 3, 2);
    p.group_inputs = sweep_int(s, 150, s->small ? 400 : 1300);
    p.group_outputs = sweep_int(s, 1, s->small ? 6 : 70);
    expect_convolution(s, p);
}

TEST(convolution_says_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 2, 2, 6)), NULL);
    ac_tensor *weights =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(4, 3, 3, 3)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    ac_convolution_params params = {0};
    CHECK_ERROR(ac_convolution_configure(src, weights, NULL, NULL, dst, &params, NULL),
                AC_ERROR_INVALID,
                "convolution: weights have 3 input channels, but src [1,2,2,6] has 6");
    params.groups = 2;
    CHECK_ERROR(ac_convolution_configure(src, weights, NULL, NULL, dst, &params, NULL),
                AC_ERROR_INVALID,
                "the kernel covers 3x3 pixels, but the padded input has only 2x2");
    params.groups = 4;
    CHECK_ERROR(ac_convolution_configure(src, weights, NULL, NULL, dst, &params, NULL),
                AC_ERROR_INVALID, "4 groups do not divide 6 input and 4 output channels");
    params.stride[1] = -1;
    CHECK_ERROR(ac_convolution_configure(src, weights, NULL, NULL, dst, &params, NULL),
                AC_ERROR_INVALID, "stride is -1");
}
