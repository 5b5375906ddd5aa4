#include "ops/activations.h"

typedef struct problem {
    int batch, size[2], kernel[2], output[2], group_inputs, group_outputs;
    ac_deconvolution_params *params;
} problem;

/* In cells, the stride divides the kernel, and there is no dilation. */
static void choose_axis(sweep *s, problem *p, int axis, bool has_cells)
{
    ac_deconvolution_params *params = p->params;
    p->size[axis] = sweep_int(s, 1, s->small ? 4 : s->number % 8 == 3 ? 16 : 7);
    p->kernel[axis] = sweep_int(s, 1, 4);
    params->stride[axis] = sweep_int(s, 1, 4);
    params->dilation[axis] = sweep_one_in(s, 3) ? sweep_int(s, 2, 3) : 1;
    if (has_cells) {
        p->kernel[axis] = params->stride[axis] * (1 + p->kernel[axis] % 2);
        params->dilation[axis] = 1;
        p->size[axis] = axis && s->number == 7 ? 300 : p->size[axis]; /* several parts of a row */
    }
    params->output_padding[axis] = sweep_int(s, 0, params->stride[axis] - 1);
    int full = (p->size[axis] - 1) * params->stride[axis] +
               (p->kernel[axis] - 1) * params->dilation[axis] + 1 + params->output_padding[axis];
    int before = sweep_int(s, 0, 3) % full, after = sweep_int(s, 0, 3) % (full - before);
    *(axis ? &params->padding.left : &params->padding.top) = before;
    *(axis ? &params->padding.right : &params->padding.bottom) = after;
    p->output[axis] = full - before - after;
}

/* Adds one input value's product with its kernels to the sums, which are laid out like dst. */
static void spread(const problem *p, const array *weights, const array *dst, const int *at,
                   double value, double *sums)
{
    const ac_deconvolution_params *params = p->params;
    for (int tap = 0; tap < p->kernel[0] * p->kernel[1]; tap++) {
        int ky = tap / p->kernel[1], kx = tap % p->kernel[1];
        int y = at[1] * params->stride[0] + ky * params->dilation[0] - params->padding.top;
        int x = at[2] * params->stride[1] + kx * params->dilation[1] - params->padding.left;
        if (y < 0 || y >= p->output[0] || x < 0 || x >= p->output[1])
            continue;
        for (int o = 0; o < p->group_outputs; o++)
            sums[array_nhwc(dst, at[0], y, x, at[3] / p->group_inputs * p->group_outputs + o)] +=
                value * array_get(weights, array_nhwc(weights, at[3], ky, kx, o));
    }
}

static void expect_deconvolution(sweep *s, problem p)
{
    int groups = p.params->groups;
    p.params->activation = sweep_activation(s);
    int inputs = groups * p.group_inputs, outputs = groups * p.group_outputs;
    ac_layout layout = sweep_one_in(s, 3), weight_layout = sweep_one_in(s, 2);

    array *src =
        sweep_input(s, nhwc_info(AC_TYPE_F32, layout, p.batch, p.size[0], p.size[1], inputs));
    array *weights = sweep_input(s, nhwc_info(AC_TYPE_F32, weight_layout, inputs, p.kernel[0],
                                              p.kernel[1], p.group_outputs));
    array *bias = sweep_one_in(s, 4) ? sweep_no_input(s)
                                     : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(outputs)));
    array *dst =
        sweep_output(s, nhwc_info(AC_TYPE_F32, layout, p.batch, p.output[0], p.output[1], outputs));
    double *sums = test_allocate((size_t)dst->count * sizeof *sums);
    for (int i = 0; i < src->count; i++) {
        int pixel = i / inputs;
        int at[] = {pixel / p.size[1] / p.size[0], pixel / p.size[1] % p.size[0], pixel % p.size[1],
                    i % inputs};
        spread(&p, weights, dst, at, array_get(src, array_nhwc(src, at[0], at[1], at[2], at[3])),
               sums);
    }
    int plane = layout == AC_LAYOUT_NCHW ? p.output[0] * p.output[1] : 1;
    for (int i = 0; i < dst->count; i++)
        array_set(dst, i,
                  activate(p.params->activation,
                           sums[i] + (bias ? array_get(bias, i / plane % outputs) : 0)));
    s->tolerance = 2e-5;
}

#define DECONVOLUTION ac_deconvolution_configure(in[0], in[1], in[2], out[0], params, function)

SWEEP(deconvolution, 80, DECONVOLUTION)
{
    problem p = {.batch = sweep_int(s, 1, 2), .params = sweep_params(s, sizeof *p.params)};
    choose_axis(s, &p, 0, false);
    choose_axis(s, &p, 1, false);
    bool is_depthwise = s->number % 4 == 1;
    int channels = 1 + sweep_length(s) / (s->small ? 6 : 2);
    int groups = p.params->groups = is_depthwise ? channels : sweep_int(s, 1, 2);
    p.group_inputs = is_depthwise ? 1 : sweep_int(s, 1, 9);
    p.group_outputs = is_depthwise ? 1 : (channels + 1) / groups;
    expect_deconvolution(s, p);
    bool may_have_cells = groups == 1 && p.kernel[0] % p.params->stride[0] == 0 &&
                          p.kernel[1] % p.params->stride[1] == 0;
    s->implementation = may_have_cells ? NULL : "gemm";
}

SWEEP(deconvolution_in_cells, 40, DECONVOLUTION)
{
    problem p = {.batch = sweep_int(s, 1, 2), .params = sweep_params(s, sizeof *p.params)};
    choose_axis(s, &p, 0, true);
    choose_axis(s, &p, 1, true);
    p.params->groups = 1;
    p.group_inputs = sweep_int(s, 1, s->number == 7 ? 2 : 20);
    p.group_outputs = s->number % 2 ? 1 : sweep_int(s, 2, s->small ? 5 : 16);
    expect_deconvolution(s, p);
    s->implementation = "cells";
}

TEST(deconvolution_says_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 2, 2, 6)), NULL);
    ac_tensor *weights =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(6, 2, 2, 3)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_deconvolution_configure(src, src, NULL, dst, NULL, NULL), AC_ERROR_INVALID,
                "weights [1,2,2,6] have 1 input channels, but src [1,2,2,6] has 6");
    ac_deconvolution_params params = {.padding = {.left = 1, .right = 2}};
    CHECK_ERROR(ac_deconvolution_configure(src, weights, NULL, dst, &params, NULL),
                AC_ERROR_INVALID, "a padding of 1 and 2 leaves none of 3 columns");
    params.groups = 4;
    CHECK_ERROR(ac_deconvolution_configure(src, weights, NULL, dst, &params, NULL),
                AC_ERROR_INVALID, "4 groups do not divide 6 input channels");
}
