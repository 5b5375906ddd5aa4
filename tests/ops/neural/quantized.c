#include "ops/neural/quantized.h"

#include <stdlib.h>
#include <string.h>

static ac_tensor_info any_quantized(sweep *s)
{
    int rank = sweep_int(s, 1, 4), axis = sweep_int(s, -2, rank - 1);
    return quantized(
        s, ac_array_info(quantized_types[s->number % COUNT(quantized_types)], sweep_shape(s, rank)),
        axis);
}

/* Each pair of types is an OpenCL program, so halves meet only one. */
static ac_tensor_info floats_like(sweep *s, const ac_tensor_info *info)
{
    bool is_half = info->type == AC_TYPE_QASYMM8 && sweep_one_in(s, 2);
    return ac_array_info(is_half ? AC_TYPE_F16 : AC_TYPE_F32, ac_tensor_info_shape(info));
}

SWEEP(quantization, 60, ac_quantization_configure(in[0], out[0], params, function))
{
    static const double special[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 0.25, 0.75, -0.25};
    ac_tensor_info info = any_quantized(s);
    ac_quantization *own = &info.quantization;
    s->needs_output_infos = own->scales;
    if (!own->scales) {
        own->scale = sweep_one_in(s, 2) ? 0.5f : own->scale;
        ac_quantization_params *params = sweep_params(s, sizeof *params);
        *params = (ac_quantization_params){info.type, own->scale, own->zero_point};
    }
    array *src = sweep_input(s, floats_like(s, &info)), *dst = sweep_output(s, info);
    double reach = ac_data_type_size(info.type) == 1 ? 5 : 1000;
    sweep_fill(s, src, -reach, reach);
    for (int64_t i = 0; i < src->count; i++) {
        if (sweep_one_in(s, 8))
            array_set(src, i, special[sweep_int(s, 0, COUNT(special) - 1)]);
        float steps = (float)array_get(src, i) * (1 / scale_of(&info, i));
        array_set(dst, i, (isnan(steps) ? 0 : nearbyint((double)steps)) + own->zero_point);
    }
}

SWEEP(dequantization, 60, ac_dequantization_configure(in[0], out[0], params, function))
{
    array *src = sweep_input(s, any_quantized(s)),
          *dst = sweep_output(s, floats_like(s, &src->info));
    ac_dequantization_params *params = sweep_params(s, sizeof *params);
    params->type = dst->info.type;
    for (int64_t i = 0; i < src->count; i++)
        array_set(dst, i, (float)steps_at(src, i) * scale_of(&src->info, i));
}

SWEEP(output_stage, 120,
      ac_gemm_lowp_output_stage_configure(in[0], in[1], out[0], params, function))
{
    int rank = sweep_int(s, 1, 3), exponent = s->number * 7 % 72 - 44;
    ac_list shape = sweep_shape(s, rank);
    int64_t columns = shape.values[rank - 1];
    int axis = sweep_one_in(s, 2) ? rank - 1 : -1;
    array *src = sweep_input(s, quantized(s, ac_array_info(AC_TYPE_S32, shape), axis));
    array *bias = any_bias(s, columns);
    ac_tensor_info info =
        quantized(s, ac_array_info(quantized_types[s->number % COUNT(quantized_types)], shape), -1);
    float scale = info.quantization.scale = ldexpf(info.quantization.scale, -exponent);
    array *dst = sweep_output(s, info);

    ac_gemm_lowp_output_stage_params *params = sweep_params(s, sizeof *params);
    params->dst = (ac_quantization_params){info.type, scale, info.quantization.zero_point};
    params->src_scale = sweep_one_in(s, 3) ? ldexpf(scale, exponent) : 0; /* which gives ties */
    params->activation = any_clamp(s, scale);
    double reach = fmin(fmax(ldexp(200, -exponent), 3), bias ? INT32_MAX - 20000 : INT32_MAX);
    if (bias || !sweep_one_in(s, 4))
        sweep_fill(s, src, -reach, reach);
    for (int64_t i = 0; i < src->count; i++)
        set_requantized(dst, i, steps_at(src, i) + bias_at(bias, i % columns),
                        params->src_scale != 0 ? params->src_scale : scale_of(&src->info, i),
                        params->activation);
}

SWEEP(gemm, 80, ac_gemm_lowp_matrix_multiply_core_configure(in[0], in[1], in[2], out[0], function))
{
    int rows = sweep_int(s, 1, s->number % 16 == 7 ? 210 : 14), columns = sweep_length(s);
    int depth = s->number == 3 ? 0 : sweep_int(s, 1, rows > 14 ? 20 : 150);
    array *a = any_bytes(s, ac_array_info(AC_TYPE_U8, AC_LIST(rows, depth)), ACTIVATION_TYPES, -1);
    array *b = any_bytes(s, ac_array_info(AC_TYPE_U8, AC_LIST(depth, columns)), BYTE_TYPES, 1);
    array *bias = any_bias(s, columns);
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(rows, columns)));
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t sum = bias_at(bias, i % columns);
        for (int64_t k = 0; k < depth; k++)
            sum += steps_at(a, i / columns * depth + k) * steps_at(b, k * columns + i % columns);
        array_set(dst, i, (double)sum);
    }
    s->implementation = "gemm_int8";
}

SWEEP(fully_connected, 40,
      ac_fully_connected_configure(in[0], in[1], in[2], NULL, out[0], params, function))
{
    int rows = sweep_int(s, 1, 9), parts = sweep_int(s, 1, 3), length = sweep_int(s, 1, 40);
    int64_t columns = sweep_length(s), depth = (int64_t)parts * length;
    ac_list shape = parts > 1 ? AC_LIST(rows, parts, length) : AC_LIST(rows, length);
    array *src = any_bytes(s, ac_array_info(AC_TYPE_U8, shape), ACTIVATION_TYPES, -1);
    array *weights =
        any_bytes(s, ac_array_info(AC_TYPE_U8, AC_LIST(columns, depth)), BYTE_TYPES, 0);
    array *bias = any_bias(s, columns);
    array *dst = layer_output(s, ac_array_info(AC_TYPE_U8, AC_LIST(rows, columns)), depth);
    ac_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->activation = any_clamp(s, dst->info.quantization.scale);
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t sum = bias_at(bias, i % columns), first = i % columns * depth;
        for (int64_t k = 0; k < depth; k++)
            sum += steps_at(src, i / columns * depth + k) * steps_at(weights, first + k);
        set_requantized(dst, i, sum,
                        (double)scale_of(&src->info, 0) * scale_of(&weights->info, first),
                        params->activation);
    }
}

/* Powers of two give ties, and the least multipliers need sums that F32 cannot hold. */
SWEEP(multipliers_of_any_size, 56,
      ac_fully_connected_configure(in[0], in[1], in[2], NULL, out[0], params, function))
{
    enum { ROWS = 7, COLUMNS = 32, DEPTH = 4 };
    int exponent = s->number - 35;
    array *src =
        any_bytes(s, ac_array_info(AC_TYPE_U8, AC_LIST(ROWS, DEPTH)), ACTIVATION_TYPES, -1);
    array *weights = sweep_input(s, ac_array_info(AC_TYPE_QSYMM8, AC_LIST(COLUMNS, DEPTH)));
    array *bias = sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(COLUMNS)));
    array *dst = layer_output(s, ac_array_info(AC_TYPE_U8, AC_LIST(ROWS, COLUMNS)), 0);
    src->info.quantization.scale = dst->info.quantization.scale;
    float multiplier = ldexpf(s->number % 3 ? sweep_real(s, 1, 2) : 1, exponent);
    weights->info.quantization.scale = multiplier;
    if (exponent > -12)
        sweep_fill(s, weights, -1, 1);
    ac_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->activation = any_clamp(s, dst->info.quantization.scale);
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t sum = 0, column = i % COLUMNS;
        for (int64_t k = 0; k < DEPTH; k++)
            sum += steps_at(src, i / COLUMNS * DEPTH + k) * steps_at(weights, column * DEPTH + k);
        if (i < COLUMNS) { /* the first row lands next to a rounding boundary */
            double boundary = (sweep_int(s, -130, 130) + 0.5) / multiplier;
            boundary = nearbyint(fmin(fmax(boundary, -2e9), 2e9)) + sweep_int(s, -1, 1);
            array_set(bias, column, boundary - (double)sum);
        }
        set_requantized(dst, i, sum + bias_at(bias, column),
                        (double)dst->info.quantization.scale * multiplier, params->activation);
    }
}

static ac_tensor *matrix(ac_context *context, ac_list shape, float scale, int zero_point,
                         const int8_t *values)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8_SIGNED, shape);
    info.quantization = (ac_quantization){.scale = scale, .zero_point = zero_point};
    return test_tensor(context, info, values);
}

static ac_tensor *product_of(ac_tensor *a, ac_tensor *b)
{
    ac_tensor *dst = test_empty_tensor(ac_tensor_context(a));
    ac_function **function = test_function();
    CHECK_OK(ac_gemm_lowp_matrix_multiply_core_configure(a, b, NULL, dst, function));
    CHECK_OK(ac_function_run(*function));
    return dst;
}

TEST(signed_bytes_multiply_exactly)
{
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dst =
            product_of(matrix(context, AC_LIST(2, 2), 0.5f, 0, (int8_t[]){-2, -3, 124, 97}),
                       matrix(context, AC_LIST(2, 2), 0.25f, 0, (int8_t[]){4, -110, 64, -87}));
        const int32_t *sums = test_values(dst);
        CHECK(sums[0] == -200 && sums[1] == 481 && sums[2] == 6704 && sums[3] == -22079);
        CHECK(ac_tensor_get_info(dst)->quantization.scale == 0.125f);
    }
}

TEST(the_deepest_sum_of_the_largest_products_fits)
{
    enum { DEPTH = 32768 };
    int8_t *values = test_allocate(DEPTH);
    for (int i = 0; i < DEPTH; i++)
        values[i] = -128;
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dst = product_of(matrix(context, AC_LIST(1, DEPTH), 1, 127, values),
                                    matrix(context, AC_LIST(DEPTH, 1), 1, 127, values));
        CHECK_EQUAL(*(int32_t *)test_values(dst), 255 * 255 * DEPTH);
        CHECK_ERROR(ac_gemm_lowp_matrix_multiply_core_configure(
                        matrix(context, AC_LIST(1, DEPTH + 1), 1, 0, NULL),
                        matrix(context, AC_LIST(DEPTH + 1, 1), 1, 0, NULL), NULL, dst, NULL),
                    AC_ERROR_UNSUPPORTED, "a sum of 32769 products may overflow");
    }
}

TEST(bad_scales_and_zero_points_are_refused)
{
    static const struct {
        float scale;
        int zero_point;
        const char *message;
    } cases[] = {{0, 0, "scale 0 is not"},
                 {-1, 0, "scale -1 is not"},
                 {INFINITY, 0, "scale inf is not"},
                 {NAN, 0, "nan is not"},
                 {1, 128, "zero point 128 lies outside"},
                 {1, -129, "zero point -129 lies outside"}};
    ac_context *context = test_context();
    ac_list shape = AC_LIST(2, 2);
    ac_tensor *good = matrix(context, shape, 1, 0, NULL), *empty = test_empty_tensor(context);
    ac_tensor *floats = test_tensor(context, ac_array_info(AC_TYPE_F32, shape), NULL);
    for (int i = 0; i < COUNT(cases); i++) {
        ac_tensor *bad = matrix(context, shape, cases[i].scale, cases[i].zero_point, NULL);
        const char *text = cases[i].message;
        CHECK_ERROR(ac_dequantization_configure(bad, empty, NULL, NULL), AC_ERROR_INVALID, text);
        CHECK_ERROR(ac_quantization_configure(floats, bad, NULL, NULL), AC_ERROR_INVALID, text);
        CHECK_ERROR(ac_gemm_lowp_matrix_multiply_core_configure(good, bad, NULL, empty, NULL),
                    AC_ERROR_INVALID, text);
        CHECK_ERROR(ac_fully_connected_configure(good, good, NULL, NULL, bad, NULL, NULL),
                    AC_ERROR_INVALID, text);
    }
    CHECK_ERROR(ac_quantization_configure(floats, empty,
                                          &(ac_quantization_params){AC_TYPE_QSYMM8, 1, 3}, NULL),
                AC_ERROR_INVALID, "zero point 3 must be 0 in QSYMM8");
    CHECK_ERROR(ac_quantization_configure(
                    floats, good, &(ac_quantization_params){AC_TYPE_QASYMM8_SIGNED, 2, 0}, NULL),
                AC_ERROR_INVALID, "does not have the parameters' scale 2");
    CHECK_ERROR(ac_fully_connected_configure(good, good, NULL, NULL, empty, NULL, NULL),
                AC_ERROR_INVALID, "dst needs a quantised type");
    ac_fully_connected_params logistic = {.activation.kind = AC_ACTIVATION_LOGISTIC};
    CHECK_ERROR(ac_fully_connected_configure(good, good, NULL, NULL,
                                             matrix(context, shape, 1, 0, NULL), &logistic, NULL),
                AC_ERROR_UNSUPPORTED, "cannot be fused");
}

TEST(a_tensor_owns_its_scales_and_a_view_has_its_part)
{
    ac_context *context = test_context();
    float scales[] = {1, 2, 4};
    ac_tensor_info info = ac_array_info(AC_TYPE_QSYMM8_PER_CHANNEL, AC_LIST(3, 1));
    info.quantization = (ac_quantization){.scales = scales, .scale_count = 3, .axis = 1};
    CHECK_ERROR(ac_tensor_info_validate(&info), AC_ERROR_INVALID, "3 scales do not fit axis 1");
    info.quantization.axis = 0;

    ac_tensor *parent, *view, *dst = test_empty_tensor(context);
    CHECK_OK(ac_tensor_create(context, &info, &parent));
    scales[1] = scales[2] = 0;
    CHECK_OK(ac_tensor_write(parent, (int8_t[]){5, 6, -7}, 3));
    CHECK_OK(ac_tensor_view(parent, AC_LIST(1, 0), AC_LIST(2, 1), &view));
    ac_tensor_destroy(parent);
    CHECK_ERROR(ac_copy_configure(test_keep(view), dst, NULL), AC_ERROR_UNSUPPORTED,
                "src has a scale for each channel");
    ac_function **function = test_function();
    CHECK_OK(ac_dequantization_configure(view, dst, NULL, function));
    CHECK_OK(ac_function_run(*function));
    const float *values = test_values(dst);
    CHECK(values[0] == 12 && values[1] == -28);
}

/* Both layers read the same weights, so only their scales tell their packed forms apart. */
TEST(layers_of_a_graph_keep_their_own_scales)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(test_context(), &graph));
    test_defer(test_destroy_graph, graph);
    ac_tensor *input, *src;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1, 2));
    CHECK_OK(ac_graph_add_input(graph, "input", &info, &input));
    CHECK_OK(ac_graph_add_tensor(graph, NULL, NULL, &src));
    CHECK_OK(ac_quantization_configure(
        input, src, &(ac_quantization_params){AC_TYPE_QASYMM8, 0.5f, 9}, ac_graph_node(graph)));

    info = ac_array_info(AC_TYPE_QSYMM8_PER_CHANNEL, AC_LIST(2, 2));
    info.quantization = (ac_quantization){.scales = (float[]){1, 2}, .scale_count = 2};
    ac_tensor *weights = test_tensor(test_context(), info, (int8_t[]){1, 2, 3, -4});
    CHECK_OK(ac_tensor_mark_constant(weights));
    for (int i = 0; i < 2; i++) {
        ac_tensor *dst, *output;
        info = ac_array_info(AC_TYPE_QASYMM8_SIGNED, AC_LIST(1, 2));
        info.quantization.scale = i ? 0.5f : 2;
        CHECK_OK(ac_graph_add_tensor(graph, NULL, &info, &dst));
        CHECK_OK(ac_graph_add_tensor(graph, NULL, NULL, &output));
        CHECK_OK(ac_fully_connected_configure(src, weights, NULL, NULL, dst, NULL,
                                              ac_graph_node(graph)));
        CHECK_OK(ac_dequantization_configure(dst, output, NULL, ac_graph_node(graph)));
        CHECK_OK(ac_graph_add_output(graph, output));
    }
    CHECK_OK(ac_tensor_write(input, (float[]){4, -1}, 2 * sizeof(float)));
    CHECK_OK(ac_graph_run(graph));
    for (int i = 0; i < 2; i++) {
        const float *values = test_values(ac_graph_output(graph, i));
        CHECK(values[0] == 2 && values[1] == 32);
    }
}
