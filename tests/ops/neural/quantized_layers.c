#include "ops/real_values.h"
#include "ops/tensor/positions.h"

#include <math.h>

static array *any_bytes(sweep *s, ac_list shape, double range)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_U8, shape);
    return sweep_quantized_input(s, sweep_quantized(s, info, sweep_byte_type(s), range));
}

static void expect_softmax(sweep *s, bool logarithm)
{
    ac_list shape = s->number == 3 ? AC_LIST(2, 1001) : any_shape(s, sweep_int(s, 1, 4));
    int axis = s->number == 3 ? 1 : sweep_int(s, 0, shape.count - 1);
    if (s->number % 3 == 1) { /* many short lines */
        shape = AC_LIST(sweep_int(s, 1, 2), sweep_int(s, 32, 150), sweep_int(s, 32, 150));
        axis = sweep_int(s, 1, 2);
        shape.values[axis] = sweep_int(s, 1, sweep_one_in(s, 2) ? 20 : 70);
    }
    ac_softmax_params *params = sweep_params(s, sizeof *params);
    *params = (ac_softmax_params){AC_LIST(axis), sweep_one_in(s, 2) ? 1 : 0.5f};
    array *src = any_bytes(s, shape, sweep_one_in(s, 4) ? 300 : 25);
    ac_tensor_info usual = src->info;
    usual.quantization.scale = logarithm ? 1.f / 16 : 1.f / 256;
    usual.quantization.zero_point = 255 * logarithm - 128 * (usual.type != AC_TYPE_QASYMM8);
    array *dst = sweep_usual_output(s, usual, logarithm ? 20 : 0.5);
    int64_t length = shape.values[axis], inner = 1;
    while (++axis < shape.count)
        inner *= shape.values[axis];
    for (int64_t line = 0; line < dst->count / length; line++) {
        int64_t first = line / inner * length * inner + line % inner, end = first + length * inner;
        double sum = 0;
        for (int64_t i = first; i < end; i += inner)
            sum += exp(params->beta * real_at(src, i));
        for (int64_t i = first; i < end; i += inner) {
            double share = params->beta * real_at(src, i) - log(sum);
            set_real(s, dst, i, logarithm ? share : exp(share), 1e-3);
        }
    }
    s->implementation = "quantized";
}

SWEEP(softmax, 80, ac_softmax_configure(in[0], out[0], params, function))
{
    expect_softmax(s, false);
}

SWEEP(log_softmax, 40, ac_log_softmax_configure(in[0], out[0], params, function))
{
    expect_softmax(s, true);
}

SWEEP(reduction, 131, ac_reduction_operation_configure(in[0], out[0], params, function))
{
    static const ac_reduction_kind operations[] = {
        AC_REDUCTION_MEAN, AC_REDUCTION_SUM, AC_REDUCTION_MEAN, AC_REDUCTION_MAX, AC_REDUCTION_MIN};
    ac_reduction_operation_params *params = sweep_params(s, sizeof *params);
    *params = (ac_reduction_operation_params){operations[s->number % COUNT(operations)],
                                              .keep_dims = true};
    ac_list shape = s->number % 16 == 5 ? AC_LIST(3, 700) : any_shape(s, sweep_int(s, 1, 5)),
            kept = shape;
    for (int axis = 0; axis < shape.count; axis++)
        if (sweep_one_in(s, 2) || (axis == shape.count - 1 && !params->axes.count))
            kept.values[params->axes.values[params->axes.count++] = axis] = 1;
    array *src = any_bytes(s, shape, 4);
    array *dst = sweep_usual_output(s, in_shape(src, kept), params->kind ? 4 : 40);

    double *totals = test_allocate((size_t)dst->count * sizeof *totals);
    int *counts = test_allocate((size_t)dst->count * sizeof *counts);
    for (int64_t i = 0; i < src->count; i++) {
        int64_t at = array_broadcast(dst, src, i);
        double value = real_at(src, i), total = totals[at];
        totals[at] = !counts[at]++                      ? value
                     : params->kind == AC_REDUCTION_MAX ? fmax(total, value)
                     : params->kind == AC_REDUCTION_MIN ? fmin(total, value)
                                                        : total + value;
    }
    for (int64_t i = 0; i < dst->count; i++)
        set_real(s, dst, i, totals[i] / (params->kind == AC_REDUCTION_MEAN ? counts[i] : 1), 1e-4);
    s->implementation = "quantized";
}

static int64_t first_largest(const array *src, int64_t row)
{
    int64_t length = src->info.shape[1], best = 0;
    for (int64_t i = 1; i < length; i++)
        best = real_at(src, row * length + i) > real_at(src, row * length + best) ? i : best;
    return best;
}

SWEEP(arg_max, 8, ac_arg_min_max_configure(in[0], out[0], NULL, function))
{
    array *src = any_bytes(s, sweep_shape(s, 2), 4);
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(src->info.shape[0])));
    for (int64_t row = 0; row < dst->count; row++)
        array_set(dst, row, (double)first_largest(src, row));
}

SWEEP(top_1, 8, ac_top_k_configure(in[0], out[0], NULL, &(ac_top_k_params){.k = 1}, function))
{
    array *src = any_bytes(s, sweep_shape(s, 2), 4);
    array *dst = sweep_output(s, in_shape(src, AC_LIST(src->info.shape[0], 1)));
    for (int64_t row = 0; row < dst->count; row++)
        copy_element(dst, row, src, row * src->info.shape[1] + first_largest(src, row));
}

SWEEP(exponential, 8,
      ac_elementwise_unary_configure(in[0], out[0], &(ac_elementwise_unary_params){AC_UNARY_EXP},
                                     function))
{
    array *src = any_bytes(s, sweep_shape(s, 2), 4), *dst = sweep_usual_output(s, src->info, 8);
    for (int64_t i = 0; i < dst->count; i++)
        set_real(s, dst, i, exp(real_at(src, i)), 1e-3);
}

static array *any_bias(sweep *s, int64_t count)
{
    if (sweep_one_in(s, 3))
        return sweep_no_input(s);
    array *bias = sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(count)));
    sweep_fill(s, bias, -9000, 9000);
    return bias;
}

static array *any_kernel(sweep *s, ac_tensor_info info, int outputs)
{
    info = sweep_quantized(s, info, sweep_byte_type(s), 1);
    if (sweep_one_in(s, 2))
        return sweep_input(s, info);
    float *scales = test_allocate((size_t)outputs * sizeof *scales);
    for (int i = 0; i < outputs; i++)
        scales[i] = sweep_real(s, 0.002, 0.006);
    info.type = AC_TYPE_QSYMM8_PER_CHANNEL;
    info.quantization = (ac_quantization){
        .scales = scales, .scale_count = outputs, .axis = info.layout == AC_LAYOUT_NCHW ? 1 : 3};
    return sweep_input(s, info);
}

typedef struct spread {
    int from[2], kernel[2], to[2], inputs, outputs; /* the channels are those of a group */
} spread;

static spread any_spread(sweep *s, ac_deconvolution_params *params)
{
    spread sizes = {.inputs = sweep_int(s, 1, 5)};
    sizes.outputs = sweep_int(s, 1, s->number % 4 ? 3 : 20);
    int cuts[2][2];
    for (int axis = 0; axis < 2; axis++) {
        sizes.from[axis] = sweep_int(s, 1, 4);
        sizes.kernel[axis] = sweep_int(s, 1, 4);
        params->stride[axis] = sweep_int(s, 1, 3);
        params->dilation[axis] = sweep_one_in(s, 3) ? sweep_int(s, 2, 4) : 1;
        params->output_padding[axis] = sweep_int(s, 0, 2);
        sizes.to[axis] = (sizes.from[axis] - 1) * params->stride[axis] +
                         (sizes.kernel[axis] - 1) * params->dilation[axis] + 1 +
                         params->output_padding[axis];
        for (int side = 0; side < 2; side++)
            sizes.to[axis] -= cuts[side][axis] = sweep_int(s, 0, (sizes.to[axis] - 1) / 2);
    }
    params->padding = (ac_padding){cuts[0][0], cuts[0][1], cuts[1][0], cuts[1][1]};
    params->groups = sweep_int(s, 1, 3);
    params->activation.kind = sweep_int(s, AC_ACTIVATION_NONE, AC_ACTIVATION_RELU);
    return sizes;
}

/* In steps of the weights. `at` is the image, y, x and channel. */
static double spread_to(const sweep *s, const spread *sizes, const int *at)
{
    const ac_deconvolution_params *params = s->params;
    const array *src = &s->inputs[0], *weights = &s->inputs[1];
    int cut[] = {params->padding.top, params->padding.left}, group = at[3] / sizes->outputs;
    double sum = 0;
    for (int tap = 0; tap < sizes->kernel[0] * sizes->kernel[1]; tap++) {
        int taps[] = {tap / sizes->kernel[1], tap % sizes->kernel[1]}, from[2];
        bool reaches = true;
        for (int axis = 0; axis < 2; axis++) {
            int distance = at[1 + axis] + cut[axis] - taps[axis] * params->dilation[axis];
            from[axis] = distance / params->stride[axis];
            reaches &= distance >= 0 && distance % params->stride[axis] == 0 &&
                       from[axis] < sizes->from[axis];
        }
        for (int c = group * sizes->inputs; reaches && c < (group + 1) * sizes->inputs; c++)
            sum += real_at(src, array_nhwc(src, at[0], from[0], from[1], c)) *
                   (array_get(weights,
                              array_nhwc(weights, c, taps[0], taps[1], at[3] % sizes->outputs)) -
                    weights->info.quantization.zero_point);
    }
    return sum;
}

SWEEP(deconvolution, 60, ac_deconvolution_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_deconvolution_params *params = sweep_params(s, sizeof *params);
    spread sizes = any_spread(s, params);
    int batch = sweep_int(s, 1, 2), inputs = sizes.inputs * params->groups,
        outputs = sizes.outputs * params->groups;
    ac_layout layout = sweep_one_in(s, 3), kernel_layout = sweep_one_in(s, 2);
    ac_tensor_info info =
        nhwc_info(AC_TYPE_U8, layout, batch, sizes.from[0], sizes.from[1], inputs);
    array *src = sweep_quantized_input(s, sweep_quantized(s, info, sweep_byte_type(s), 2));
    array *weights = any_kernel(s,
                                nhwc_info(AC_TYPE_U8, kernel_layout, inputs, sizes.kernel[0],
                                          sizes.kernel[1], sizes.outputs),
                                sizes.outputs);
    array *bias = any_bias(s, outputs);
    info = nhwc_info(AC_TYPE_U8, layout, batch, sizes.to[0], sizes.to[1], outputs);
    array *dst = sweep_output(s, sweep_quantized(s, info, sweep_byte_type(s), 8));

    const ac_quantization *own = &weights->info.quantization;
    for (int i = 0; i < dst->count; i++) {
        int pixel = i / outputs,
            at[] = {pixel / sizes.to[1] / sizes.to[0], pixel / sizes.to[1] % sizes.to[0],
                    pixel % sizes.to[1], i % outputs};
        double sum = spread_to(s, &sizes, at) +
                     (bias ? array_get(bias, at[3]) * src->info.quantization.scale : 0);
        sum *= own->scales ? own->scales[at[3] % sizes.outputs] : own->scale;
        set_real(s, dst, array_nhwc(dst, at[0], at[1], at[2], at[3]),
                 params->activation.kind ? fmax(sum, 0) : sum, 1e-4);
    }
    s->needs_output_infos = true;
    s->implementation = "phases";
}

static double dot(const array *a, int64_t row, const array *b, int64_t other_row)
{
    double sum = 0;
    for (int64_t i = 0, length = a->info.shape[1]; i < length; i++)
        sum += real_at(a, row * length + i) * real_at(b, other_row * length + i);
    return sum;
}

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

SWEEP(lstm, 32,
      ac_lstm_quantized_configure(in[0], in[1], in[2], in[3], in[4], in[5], out[0], out[1],
                                  function))
{
    int64_t batch = sweep_int(s, 1, 3), inputs = sweep_int(s, 1, 20),
            units = 1 + sweep_length(s) % 40;
    array *src = any_bytes(s, AC_LIST(batch, inputs), 2);
    array *weights = any_bytes(s, AC_LIST(4 * units, inputs), 0.5);
    array *recurrent = any_bytes(s, AC_LIST(4 * units, units), 0.5), *bias = any_bias(s, 4 * units);
    array *old_hidden = any_bytes(s, AC_LIST(batch, units), 2);
    ac_tensor_info info = ac_array_info(AC_TYPE_QSYMM16, AC_LIST(batch, units));
    info.quantization.scale = 0x1p-11f;
    array *old_cell = sweep_input(s, info);
    sweep_fill(s, old_cell, -4000, 4000);
    array *hidden = sweep_output(s, old_hidden->info), *cell = sweep_output(s, info);

    double bias_scale = (double)src->info.quantization.scale * weights->info.quantization.scale;
    for (int64_t i = 0; i < cell->count; i++) {
        double sums[4];
        for (int64_t gate = 0, row = i % units; gate < 4; gate++, row += units) {
            double sum =
                dot(src, i / units, weights, row) + dot(old_hidden, i / units, recurrent, row);
            sums[gate] = fmin(fmax(sum + (bias ? array_get(bias, row) * bias_scale : 0), -8), 8);
        }
        double state = logistic(sums[2]) * real_at(old_cell, i) + logistic(sums[0]) * tanh(sums[3]);
        set_real(s, cell, i, state, 0.5);
        set_real(s, hidden, i, logistic(sums[1]) * tanh(state), 0.1);
    }
}

static ac_tensor *bytes_with(float scale, int32_t zero_point)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(1, 1, 1, 2));
    info.quantization = (ac_quantization){.scale = scale, .zero_point = zero_point};
    return test_tensor(test_context(), info, NULL);
}

static void check_refusals(const char *name, const char *params, int inputs)
{
    test_note("%s", name);
    for (int bad = 0; bad <= inputs; bad++) {
        ac_tensor *tensors[] = {bytes_with(1, 0), bytes_with(1, 0), bytes_with(1, 0)};
        CHECK_OK(ac_configure_by_name(name, tensors, inputs, &tensors[inputs], 1, params, NULL));
        tensors[bad] = bytes_with(1e-40f, 0);
        CHECK_ERROR(ac_configure_by_name(name, tensors, inputs, &tensors[inputs], 1, params, NULL),
                    AC_ERROR_INVALID, "is not a positive, finite and normal number");
        tensors[bad] = bytes_with(1, 256);
        CHECK_ERROR(ac_configure_by_name(name, tensors, inputs, &tensors[inputs], 1, params, NULL),
                    AC_ERROR_INVALID, "zero point 256 lies outside QASYMM8");
    }
}

TEST(every_layer_refuses_a_bad_scale_or_zero_point)
{
    static const char *const unary[] = {"pooling",     "activation",       "softmax",
                                        "log_softmax", "resize",           "quantization",
                                        "concatenate", "elementwise_unary"};
    for (int i = 0; i < COUNT(unary); i++)
        check_refusals(unary[i], NULL, 1);
    check_refusals("reduction_operation", "kind=mean axes=1 keep_dims=true", 1);
    check_refusals("arithmetic_addition", NULL, 2);
}

TEST(what_cannot_be_quantized_is_refused)
{
    ac_tensor *bytes = bytes_with(1, 0), *floats = some_tensor(AC_TYPE_F32, AC_LIST(1, 1, 1, 2));
    CHECK_ERROR(ac_arithmetic_addition_configure(bytes, bytes, some_output(), NULL, NULL),
                AC_ERROR_INVALID, "dst needs a quantised type");
    CHECK_ERROR(ac_arithmetic_addition_configure(bytes, floats, bytes, NULL, NULL),
                AC_ERROR_UNSUPPORTED, "b is F32");
    CHECK_ERROR(ac_arithmetic_division_configure(bytes, bytes, bytes, NULL, NULL),
                AC_ERROR_UNSUPPORTED, "a is QASYMM8");
    CHECK_ERROR(ac_softmax_configure(bytes, floats, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "dst cannot be F32");
    CHECK_ERROR(ac_pooling_configure(bytes, some_output(),
                                     &(ac_pooling_params){.kind = AC_POOLING_L2}, NULL),
                AC_ERROR_UNSUPPORTED, "L2 pooling");
}
