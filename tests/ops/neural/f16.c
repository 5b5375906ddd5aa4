/* The layers that have half arithmetic, against naive sums. Every other case has small whole
 * numbers, which no order of adding can round. */
#include "harness/halves.h"
#include "ops/activations.h"

#include <math.h>
#include <string.h>

static const char *native_name; /* what a CPU with half arithmetic must choose for this case */

static ac_status check_choice(ac_status status, ac_tensor *dst, ac_function **function)
{
    ac_context *context = ac_tensor_context(dst);
    if (status != AC_OK || !function || ac_context_target(context) != AC_TARGET_CPU)
        return status;
    const char *name = ac_function_implementation(*function);
    if (native_name && test_computes_halves(context))
        CHECK(strncmp(name, "f16_", 4) == 0 && strstr(name, native_name));
    else
        CHECK(!strstr(name, "f16_"));
    return status;
}

#define F16_SWEEP(name, cases, call) SWEEP(name, cases, check_choice(call, out[0], function))

static bool is_exact(const sweep *s)
{
    return s->number % 2 == 0;
}

static array *halves(sweep *s, ac_list shape)
{
    array *values = sweep_input(s, ac_array_info(AC_TYPE_F16, shape));
    for (int64_t i = 0; is_exact(s) && i < values->count; i++)
        array_set(values, i, sweep_int(s, -2, 2));
    return values;
}

static array *maybe_halves(sweep *s, ac_list shape)
{
    return sweep_one_in(s, 3) ? sweep_no_input(s) : halves(s, shape);
}

static double value_or_zero(const array *values, int64_t index)
{
    return values ? array_get(values, index) : 0;
}

/* Curves that would magnify the rounding of a sum are left to their own sweep. */
static ac_activation fused_activation(sweep *s)
{
    static const ac_activation kinds[] = {
        {AC_ACTIVATION_NONE, 0, 0},    {AC_ACTIVATION_RELU, 0, 0},
        {AC_ACTIVATION_CLAMP, -9, 12}, {AC_ACTIVATION_LEAKY_RELU, 0.5f, 0},
        {AC_ACTIVATION_ABS, 0, 0},
    };
    s->tolerance = is_exact(s) ? 0 : test_any_computes_halves() ? 1e-2 : 1e-3;
    return kinds[sweep_int(s, 0, COUNT(kinds) - 1)];
}

typedef struct layer {
    int kernel[2], size[2], inputs, outputs; /* the last two of a group */
    ac_convolution_params params;
} layer;

static double convolve_at(const layer *l, const array *src, const array *weights, int64_t index,
                          const int64_t *shape)
{
    int64_t output = index % shape[3], x = index / shape[3] % shape[2];
    int64_t y = index / shape[3] / shape[2] % shape[1], n = index / shape[3] / shape[2] / shape[1];
    const ac_convolution_params *p = &l->params;
    double sum = 0;
    for (int tap = 0; tap < l->kernel[0] * l->kernel[1]; tap++) {
        int64_t row = y * p->stride[0] + tap / l->kernel[1] * p->dilation[0] - p->padding.top;
        int64_t column = x * p->stride[1] + tap % l->kernel[1] * p->dilation[1] - p->padding.left;
        if (row < 0 || row >= l->size[0] || column < 0 || column >= l->size[1])
            continue;
        int64_t pixel = array_nhwc(src, n, row, column, output / l->outputs * l->inputs);
        int64_t filter = array_nhwc(weights, output, tap / l->kernel[1], tap % l->kernel[1], 0);
        for (int c = 0; c < l->inputs; c++)
            sum += array_get(src, pixel + c) * array_get(weights, filter + c);
    }
    return sum;
}

/* Draws the padding, and the size of an input that gives this many outputs. */
static void expect_convolution(sweep *s, layer l, int height, int width)
{
    int *sides[] = {&l.params.padding.top, &l.params.padding.left, &l.params.padding.bottom,
                    &l.params.padding.right};
    for (int axis = 0; axis < 2; axis++) {
        int reach = (l.kernel[axis] - 1) * l.params.dilation[axis] + 1;
        *sides[axis] = sweep_int(s, 0, reach / 2);
        *sides[axis + 2] = sweep_int(s, 0, (reach - 1) / 2);
        l.size[axis] = ((axis ? width : height) - 1) * l.params.stride[axis] + reach -
                       *sides[axis] - *sides[axis + 2];
    }
    l.params.activation = fused_activation(s);
    *(ac_convolution_params *)sweep_params(s, sizeof l.params) = l.params;
    int batch = sweep_int(s, 1, 2), outputs = l.outputs * l.params.groups;
    ac_list shape = AC_LIST(batch, height, width, outputs);
    array *src = halves(s, AC_LIST(batch, l.size[0], l.size[1], l.inputs * l.params.groups));
    array *weights = halves(s, AC_LIST(outputs, l.kernel[0], l.kernel[1], l.inputs));
    array *bias = maybe_halves(s, AC_LIST(outputs)), *residual = maybe_halves(s, shape);
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F16, shape));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i,
                  activate(l.params.activation, convolve_at(&l, src, weights, i, shape.values) +
                                                    value_or_zero(bias, i % outputs) +
                                                    value_or_zero(residual, i)));
    s->tolerance = fmax(s->tolerance, 1e-5); /* F32 may take Winograd's way */
}

static layer any_window(sweep *s, int largest)
{
    layer l = {.params.groups = 1};
    for (int axis = 0; axis < 2; axis++) {
        l.kernel[axis] = sweep_int(s, 1, largest);
        l.params.stride[axis] = sweep_int(s, 1, 2);
        l.params.dilation[axis] = sweep_one_in(s, 4) ? 2 : 1;
    }
    return l;
}

#define CONVOLUTION ac_convolution_configure(in[0], in[1], in[2], in[3], out[0], params, function)

F16_SWEEP(f16_convolution, 64, CONVOLUTION)
{
    layer l = any_window(s, 3);
    bool is_deep = s->number % 8 >= 6; /* several runs, of whole taps or of parts of one */
    l.params.groups = sweep_one_in(s, 4) ? 2 : 1;
    l.inputs = is_deep ? sweep_int(s, 90, 300) : sweep_int(s, 2, sweep_one_in(s, 2) ? 4 : 36);
    l.outputs = 1 + sweep_length(s) % (is_deep ? 12 : 44);
    int height = sweep_int(s, 1, is_deep ? 2 : 3), width = sweep_int(s, 1, is_deep ? 3 : 6);
    l.params.method = AC_CONVOLUTION_GEMM;
    expect_convolution(s, l, height, width);
    native_name = "gemm";
}

F16_SWEEP(f16_winograd, 32, CONVOLUTION)
{
    bool is_on_cpu = ac_context_target(test_context()) == AC_TARGET_CPU;
    int stride = is_on_cpu && s->number % 4 == 3 ? 2 : 1;
    layer l = {{3, 3}, .params = {{stride, stride}, {1, 1}, .method = AC_CONVOLUTION_WINOGRAD}};
    bool is_deep = s->number % 8 == 5; /* several runs */
    l.params.groups = sweep_one_in(s, 4) ? 2 : 1;
    l.inputs = is_deep ? sweep_int(s, 65, 200) : sweep_int(s, 1, 19);
    l.outputs = 1 + sweep_length(s) % (is_deep ? 12 : 44);
    int height = sweep_int(s, 1, is_deep ? 3 : 7), width = sweep_int(s, 2, is_deep ? 5 : 13);
    expect_convolution(s, l, height, width);
    s->tolerance = test_any_computes_halves() ? 1e-2 : 1e-3; /* the transforms round */
    native_name = "winograd";
}

F16_SWEEP(f16_convolution_of_several_blocks, 2, CONVOLUTION)
{
    layer l = {{1, 2}, .inputs = 2, .outputs = 9, .params = {{1, 1}, {1, 1}, .groups = 1}};
    expect_convolution(s, l, 17, 13);
    native_name = "gemm";
}

F16_SWEEP(f16_depthwise, 96, CONVOLUTION)
{
    layer l = any_window(s, 4);
    int shape = s->number / 2 % 6; /* the first four have kernels of their own */
    if (shape < 4) {
        l.kernel[0] = shape == 0 ? 3 : l.kernel[0];
        l.kernel[1] = shape < 2 ? 3 : 5;
        l.params.stride[1] = 1 + shape % 2;
        l.params.dilation[1] = 1;
    }
    l.inputs = 1;
    l.outputs = s->number % 12 == 11 ? 2 : 1;
    l.params.groups = sweep_int(s, 2, 27);
    int height = sweep_int(s, 1, 3), width = sweep_int(s, shape < 4 ? 4 : 1, 12);
    expect_convolution(s, l, height, width);
    native_name = "depthwise";
}

/* Matrices of `a` times those of `b`, or its only one. */
static double product_at(const array *a, const array *b, bool transposes_b, int64_t index,
                         int64_t rows, int64_t columns)
{
    int64_t depth = a->info.shape[a->info.rank - 1], row = index / columns, x = index % columns;
    int64_t matrix = row / rows * depth * columns % (b->count ? b->count : 1);
    double sum = 0;
    for (int64_t k = 0; k < depth; k++)
        sum += array_get(a, row * depth + k) *
               array_get(b, matrix + (transposes_b ? x * depth + k : k * columns + x));
    return sum;
}

static int any_depth(sweep *s)
{
    return s->number % 8 >= 6 ? sweep_int(s, 257, 600) : s->number == 4 ? 0 : sweep_int(s, 1, 30);
}

F16_SWEEP(f16_fully_connected, 64,
          ac_fully_connected_configure(in[0], in[1], in[2], in[3], out[0], params, function))
{
    ac_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->activation = fused_activation(s);
    int rows = sweep_int(s, 1, 11), depth = any_depth(s), columns = 1 + sweep_length(s) % 50;
    array *src = halves(s, AC_LIST(rows, depth)), *weights = halves(s, AC_LIST(columns, depth));
    array *bias = maybe_halves(s, AC_LIST(columns));
    array *residual = maybe_halves(s, AC_LIST(rows, columns));
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F16, AC_LIST(rows, columns)));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i,
                  activate(params->activation, product_at(src, weights, true, i, rows, columns) +
                                                   value_or_zero(bias, i % columns) +
                                                   value_or_zero(residual, i)));
    native_name = "gemm";
}

F16_SWEEP(f16_gemm, 32, ac_gemm_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_gemm_params *params = sweep_params(s, sizeof *params);
    *params = (ac_gemm_params){.beta = -2, .activation = fused_activation(s)};
    params->alpha = sweep_one_in(s, 2) ? 1 : 0.25f;
    params->transpose_b = sweep_one_in(s, 2);
    int rows = sweep_int(s, 1, 9), depth = any_depth(s), columns = 1 + sweep_length(s) % 40;
    array *a = halves(s, AC_LIST(rows, depth));
    array *b = halves(s, params->transpose_b ? AC_LIST(columns, depth) : AC_LIST(depth, columns));
    array *c = maybe_halves(s, AC_LIST(columns));
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F16, AC_LIST(rows, columns)));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i,
                  activate(params->activation,
                           params->alpha * product_at(a, b, params->transpose_b, i, rows, columns) +
                               params->beta * value_or_zero(c, i % columns)));
    native_name = "gemm";
}

F16_SWEEP(f16_matmul, 48, ac_matmul_configure(in[0], in[1], out[0], params, function))
{
    ac_matmul_params *params = sweep_params(s, sizeof *params);
    *params = (ac_matmul_params){0.5f, fused_activation(s)};
    int outer = sweep_int(s, 1, 2), inner = sweep_int(s, 1, 3), rows = sweep_int(s, 1, 4);
    int depth = sweep_int(s, 1, 20), columns = 1 + sweep_length(s) % 40;
    array *a = halves(s, AC_LIST(outer, inner, rows, depth));
    array *b =
        halves(s, sweep_one_in(s, 2) ? AC_LIST(inner, depth, columns) : AC_LIST(depth, columns));
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F16, AC_LIST(outer, inner, rows, columns)));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i,
                  activate(params->activation, 0.5 * product_at(a, b, false, i, rows, columns)));
    native_name = "gemm";
}

/* The values are so large that a sum of them is beyond F16. */
F16_SWEEP(f16_pooling, 48, ac_pooling_configure(in[0], out[0], params, function))
{
    ac_pooling_params *params = sweep_params(s, sizeof *params);
    *params = (ac_pooling_params){s->number % 3, {3, 2}, .stride = {1, 2}};
    int width = sweep_int(s, 1, 3), channels = sweep_length(s);
    array *src = halves(s, AC_LIST(1, 3, 2 * width, channels));
    sweep_fill(s, src, -10000, 60000);
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F16, AC_LIST(1, 1, width, channels)));
    for (int64_t i = 0; i < dst->count; i++) {
        double results[] = {-INFINITY, 0, 0};
        for (int tap = 0; tap < 6; tap++) {
            double value = array_get(
                src, array_nhwc(src, 0, tap / 2, i / channels * 2 + tap % 2, i % channels));
            results[AC_POOLING_MAX] = fmax(results[AC_POOLING_MAX], value);
            results[AC_POOLING_AVERAGE] += value / 6;
            results[AC_POOLING_L2] = hypot(results[AC_POOLING_L2], value / sqrt(6));
        }
        array_set(dst, i, results[params->kind]);
    }
    s->tolerance = params->kind == AC_POOLING_MAX ? 0 : 1e-3;
    native_name = "window";
}

static int operation; /* of the case */

static ac_status configure_arithmetic(ac_tensor **in, ac_tensor *dst, const void *params,
                                      ac_function **function)
{
    static __typeof__(ac_prelu_configure) *const calls[] = {
        ac_arithmetic_addition_configure, ac_arithmetic_subtraction_configure,
        ac_pixel_wise_multiplication_configure, ac_elementwise_min_configure,
        ac_elementwise_max_configure};
    return calls[operation](in[0], in[1], dst, params, function);
}

F16_SWEEP(f16_arithmetic, 80, configure_arithmetic(in, out[0], params, function))
{
    ac_arithmetic_params *params = sweep_params(s, sizeof *params);
    params->activation.kind = sweep_one_in(s, 2) ? AC_ACTIVATION_RELU : AC_ACTIVATION_NONE;
    ac_list shape = sweep_shape(s, 2);
    array *a = halves(s, shape);
    array *b = halves(s, sweep_one_in(s, 2) ? shape : AC_LIST(shape.values[1]));
    array *dst = sweep_output(s, a->info);
    operation = s->number % 5;
    for (int64_t i = 0; i < dst->count; i++) {
        double x = array_get(a, i), y = array_get(b, i % b->count);
        double results[] = {x + y, x - y, x * y, fmin(x, y), fmax(x, y)};
        array_set(dst, i, activate(params->activation, results[operation]));
    }
    s->in_place = true;
    native_name = "elementwise";
}

/* Each value on its own, over the whole range, where a tolerance of the largest would hide most. */
TEST(f16_activations_are_close_for_every_size_of_value)
{
    static const ac_activation activations[] = {
        {AC_ACTIVATION_RELU, 0, 0},
        {AC_ACTIVATION_CLAMP, -1, 6},
        {AC_ACTIVATION_LEAKY_RELU, 0.1f, 0},
        {AC_ACTIVATION_LOGISTIC, 0, 0},
        {AC_ACTIVATION_SILU, 1, 0},
        {AC_ACTIVATION_HARD_SWISH, 0, 0},
        {AC_ACTIVATION_HARD_SIGMOID, 0.2f, 0.5f},
    };
    int step = test_is_small() ? 37 : 1;
    array src = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(2 * 0x7c00 / step)));
    for (int i = 0; i < src.count; i++)
        ((uint16_t *)src.values)[i] = (uint16_t)(i * step / 2 | i % 2 << 15);
    array_set(&src, 1, NAN);
    native_name = "elementwise";
    FOR_EACH_CONTEXT (context) {
        for (const ac_activation *each = activations; each < activations + COUNT(activations);
             each++) {
            ac_tensor *dst = test_empty_tensor(context);
            ac_function **function = test_function();
            CHECK_OK(
                check_choice(ac_activation_configure(test_tensor(context, src.info, src.values),
                                                     dst, each, function),
                             dst, function));
            CHECK_OK(ac_function_run(*function));
            array actual = array_from_tensor(dst);
            CHECK(isnan(array_get(&actual, 1)));
            bool cancels =
                each->kind == AC_ACTIVATION_HARD_SWISH || each->kind == AC_ACTIVATION_HARD_SIGMOID;
            for (int i = 2; i < src.count; i++) {
                double x = array_get(&src, i), expected = activate(*each, x);
                if (!(fabs(array_get(&actual, i) - expected) <=
                      2e-3 * fabs(expected) + (cancels ? 5e-4 : 2e-6)))
                    FAIL("%s of %g is %g, not %g", ac_activation_name(each->kind), x,
                         array_get(&actual, i), expected);
            }
        }
    }
}

/* A sum in half alone would stop at 2048, and one that passes 65504 could not come back. */
TEST(f16_long_sums_neither_stall_nor_overflow)
{
    enum { DEPTH = 4096, ROWS = 2 };
    array a = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(ROWS, DEPTH)));
    array b = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(DEPTH, 1)));
    for (int k = 0; k < DEPTH; k++) {
        array_set(&a, k, 1);
        array_set(&a, DEPTH + k, k < DEPTH / 2 + 1 ? 64 : -64);
        array_set(&b, k, 1);
    }
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dst = test_empty_tensor(context);
        ac_function **function = test_function();
        CHECK_OK(ac_gemm_configure(test_tensor(context, a.info, a.values),
                                   test_tensor(context, b.info, b.values), NULL, dst, NULL,
                                   function));
        CHECK_OK(ac_function_run(*function));
        array sums = array_from_tensor(dst);
        CHECK(array_get(&sums, 0) == DEPTH && array_get(&sums, 1) == 128);
    }
}

/* Winograd's transforms of these pixels are beyond F16, and the results are not. */
TEST(f16_winograd_overflows_only_where_the_result_does)
{
    enum { SIZE = 12, CHANNELS = 8 };
    array src = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(1, SIZE, SIZE, CHANNELS)));
    array weights = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(CHANNELS, 3, 3, CHANNELS)));
    for (int i = 0; i < src.count; i++)
        array_set(&src, i, i / CHANNELS % 3 ? 60000 : -50000);
    for (int c = 0; c < CHANNELS; c++)
        array_set(&weights, array_nhwc(&weights, c, 1, 1, c), 1);
    ac_convolution_params params = {.padding = {1, 1, 1, 1}, .method = AC_CONVOLUTION_WINOGRAD};
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dst = test_empty_tensor(context);
        ac_function **function = test_function();
        CHECK_OK(ac_convolution_configure(test_tensor(context, src.info, src.values),
                                          test_tensor(context, weights.info, weights.values), NULL,
                                          NULL, dst, &params, function));
        CHECK_OK(ac_function_run(*function));
        array actual = array_from_tensor(dst);
        array_check(&actual, &src, 1e-2);
    }
}

TEST(f16_and_f32_do_not_mix_in_a_product)
{
    ac_context *context = test_context();
    ac_tensor *a = test_tensor(context, ac_array_info(AC_TYPE_F16, AC_LIST(2, 2)), NULL);
    ac_tensor *b = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 2)), NULL);
    CHECK_ERROR(ac_gemm_configure(a, b, NULL, test_empty_tensor(context), NULL, NULL),
                AC_ERROR_INVALID, "a is F16 [2,2] and b is F32 [2,2], but they must have one type");
}
