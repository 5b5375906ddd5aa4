/* The quantised kernels choose by the device's dot product, and by how their operands are aligned.
 * Here the one device poses as a mobile GPU with each, and must give its host's bytes. */
#include "backends/opencl/context.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <string.h>

/* The vendors' functions, with the signs that their extensions specify. */
static const char stand_ins[] = "-Dexact(a,b)=(int)dot(convert_float4(a),convert_float4(b)) "
                                "-Darm_dot(a,b)=exact(a,b) -Darm_dot_acc(a,b,c)=(exact(a,b)+c) "
                                "-Dqcom_dot8_acc(a,b,c)=(exact(as_char4(a),as_uchar4(b))+c)";

static ac_context *phone_with(enum ac_cl_dot_product dot)
{
    ac_context *context = test_own_opencl_context();
    ac_cl_context *cl = ac_cl_context_of(context);
    cl->device.kind = AC_CL_MOBILE_GPU;
    cl->device.dot = dot;
    cl->wished_options = stand_ins;
    if (dot == AC_CL_KHRONOS_DOT && !strstr(context->device_name, "llvmpipe"))
        cl->device.dot = AC_CL_NO_DOT; /* the tests' other drivers lack the extension */
    return context;
}

static ac_tensor *random_bytes(ac_context *context, ac_data_type type, ac_list shape, float scale,
                               int zero_point, random_state seed)
{
    array values = array_of(ac_array_info(type, shape));
    int lowest = type == AC_TYPE_QASYMM8 ? 0 : -128;
    values.info.quantization = (ac_quantization){.scale = scale, .zero_point = zero_point};
    for (int64_t i = 0; i < values.count; i++)
        array_set(&values, i, random_int(&seed, lowest, lowest + 255));
    return test_tensor(context, values.info, values.values);
}

typedef struct layer {
    ac_data_type type, weights;
    int weight_zero_point, inputs, outputs, taps, groups;
    float residual_scale; /* 0 for none; one far above the sum's is added in floats */
} layer;

static array convolve(ac_context *context, layer l)
{
    int edge = l.taps / 2, channels = l.inputs / l.groups;
    ac_list shape = AC_LIST(2, 3, 5, l.outputs);
    ac_convolution_params params = {.padding = {edge, edge, edge, edge},
                                    .groups = l.groups,
                                    .sum_scale = l.residual_scale ? 0.9f : 0,
                                    .sum_zero_point = l.residual_scale ? 90 : 0};
    ac_tensor *src = random_bytes(context, l.type, AC_LIST(2, 3, 5, l.inputs), 0.125f, 70, 1);
    ac_tensor *weights =
        random_bytes(context, l.weights, AC_LIST(l.outputs, l.taps, l.taps, channels),
                     0.0625f / (float)l.taps, l.weight_zero_point, 2);
    ac_tensor *residual =
        l.residual_scale ? random_bytes(context, l.type, shape, l.residual_scale, 100, 3) : NULL;
    ac_tensor *dst = random_bytes(context, l.type, shape, 4, 60, 4);
    ac_function **function = test_function();
    CHECK_OK(ac_convolution_configure(src, weights, NULL, residual, dst, &params, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

static void check_layers(enum ac_cl_dot_product dot, const layer *layers, int count)
{
    ac_context *phone = phone_with(dot);
    for (int i = 0; i < count; i++) {
        test_note("dot product %d, layer %d", (int)dot, i);
        array expected = convolve(ac_context_host(phone), layers[i]);
        array actual = convolve(phone, layers[i]);
        array_check(&actual, &expected, 0);
    }
}

TEST(every_dot_product_gives_the_bytes_of_the_host)
{
    static const layer layers[] = {
        {AC_TYPE_QASYMM8, AC_TYPE_QSYMM8, 0, 24, 20, 3, 1, 0},
        {AC_TYPE_QASYMM8_SIGNED, AC_TYPE_QASYMM8, 131, 32, 7, 1, 1, 0},
    };
    for (int dot = AC_CL_NO_DOT; dot <= AC_CL_QUALCOMM_DOT; dot++)
        check_layers(dot, layers, COUNT(layers));
}

TEST(a_device_adds_quantised_residuals_as_the_host_does)
{
    static const layer layers[] = {
        {AC_TYPE_QASYMM8, AC_TYPE_QASYMM8, 0, 20, 8, 1, 1, 1.5f},
        {AC_TYPE_QASYMM8_SIGNED, AC_TYPE_QSYMM8, 0, 14, 10, 3, 2, 1.5f},
        {AC_TYPE_QASYMM8_SIGNED, AC_TYPE_QSYMM8, 0, 16, 8, 1, 1, 0x1p18f},
        {AC_TYPE_QASYMM8, AC_TYPE_QASYMM8, 99, 20, 20, 3, 20, 1.5f},
        {AC_TYPE_QASYMM8_SIGNED, AC_TYPE_QSYMM8, 0, 7, 7, 5, 7, 1.5f},
    };
    check_layers(AC_CL_KHRONOS_DOT, layers, COUNT(layers));
}

static array multiply_hybrid(ac_context *context, ac_hybrid_fully_connected_params params, int rows)
{
    enum { COLUMNS = 20, DEPTH = 64 };
    int blocks = params.block_size ? DEPTH / params.block_size : 1;
    array operands[] = {
        array_of(ac_array_info(AC_TYPE_F32, AC_LIST(rows, DEPTH))),
        array_of(ac_array_info(AC_TYPE_U8, AC_LIST(COLUMNS, DEPTH * params.bits / 8))),
        array_of(ac_array_info(AC_TYPE_F32, AC_LIST(COLUMNS, blocks))),
        array_of(ac_array_info(AC_TYPE_U8, AC_LIST(COLUMNS))),
    };
    ac_tensor *inputs[COUNT(operands)], *dst = test_empty_tensor(context);
    random_state seed = 5;
    for (int i = 0; i < COUNT(operands); i++) {
        for (int64_t j = 0; j < operands[i].count; j++)
            array_set(&operands[i], j, random_int(&seed, i ? 0 : -100, 255));
        inputs[i] = test_tensor(context, operands[i].info, operands[i].values);
    }
    ac_function **function = test_function();
    CHECK_OK(ac_hybrid_fully_connected_configure(inputs[0], inputs[1], inputs[2], inputs[3], NULL,
                                                 NULL, dst, &params, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

/* The sweeps cover the others, whose rows are signed. */
TEST(hybrid_products_take_unsigned_rows_for_qualcomms_dot_product)
{
    static const ac_hybrid_fully_connected_params cases[] = {
        {.bits = 4, .block_size = 32, .rows = AC_ROWS_BY_BLOCK},
        {.bits = 8, .rows = AC_ROWS_BY_TENSOR},
    };
    ac_context *phone = phone_with(AC_CL_QUALCOMM_DOT);
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        int rows = i % 2 ? 5 : 1;
        array expected = multiply_hybrid(ac_context_host(phone), cases[i / 2], rows);
        array actual = multiply_hybrid(phone, cases[i / 2], rows);
        array_check(&actual, &expected, 1e-5);
    }
}
