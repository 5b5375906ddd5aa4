/* To and from integers, and products that stay integers. */
#include <arm_compute/functions/convolution.h>

#include "import/onnx/scaling.h"
#include "import/onnx/window.h"

enum { A, B, A_ZERO_POINT, B_ZERO_POINT };
enum { MAX_INTEGER_DEPTH = 32768 };

static ac_onnx_spread spread_of(ac_import_node *node)
{
    int axis = ac_onnx_int(node, "axis", 1);
    return (ac_onnx_spread){axis, ac_onnx_int(node, "block_size", 0)};
}

/* An attribute where 0 too means the default. */
static ac_data_type optional_type(ac_import_node *node, const char *name, ac_data_type absent)
{
    return ac_onnx_int(node, name, 0) ? ac_onnx_type_attribute(node, name, absent) : absent;
}

static ac_tensor *quantize(ac_import_node *node)
{
    ac_onnx_has(node, "saturate"); /* it concerns only 8-bit floats */
    if (optional_type(node, "precision", AC_TYPE_F32) != AC_TYPE_F32)
        AC_IMPORT_FAIL(node, AC_UNSUPPORTED("a precision other than float is not supported"));
    ac_onnx_spread spread = spread_of(node);
    return ac_onnx_quantize(node, ac_import_input(node, 0), 1, spread,
                            optional_type(node, "output_dtype", AC_TYPE_U8));
}

static ac_tensor *dequantize(ac_import_node *node)
{
    ac_data_type type = optional_type(node, "output_dtype", ac_import_info(node, 1)->type);
    return ac_import_cast(node, ac_onnx_dequantize(node, 0, spread_of(node)), type);
}

static ac_tensor *extreme(ac_import_node *node, ac_reduction_kind reduction, const ac_operator *op)
{
    ac_tensor *found = ac_import_reduce(node, reduction, ac_import_input(node, 0), (ac_list){0});
    return ac_import_with_scalar(node, op, ac_import_reshape(node, found, (ac_list){0}), 0);
}

static ac_tensor *quantize_dynamically(ac_import_node *node)
{
    const ac_operator *divide = &ac_op_arithmetic_division;
    ac_tensor *low = extreme(node, AC_REDUCTION_MIN, &ac_op_elementwise_min);
    ac_tensor *high = extreme(node, AC_REDUCTION_MAX, &ac_op_elementwise_max);
    ac_tensor *span = ac_import_binary(node, &ac_op_arithmetic_subtraction, high, low);
    ac_tensor *is_flat = ac_import_compare(node, AC_COMPARISON_EQUAL, low, high);
    ac_tensor *scale = ac_import_with_scalar(node, divide, span, UINT8_MAX);
    scale = ac_import_select(node, is_flat, ac_import_scalar(node, AC_TYPE_F32, 1), scale);
    ac_tensor *zero_point = ac_onnx_round_to(
        node, ac_import_binary(node, divide, ac_import_unary(node, AC_UNARY_NEG, low), scale), NULL,
        AC_TYPE_U8);
    ac_import_set_output(node, 1, scale);
    ac_import_set_output(node, 2, zero_point);
    ac_tensor *steps = ac_import_binary(node, divide, ac_import_input(node, 0), scale);
    return ac_onnx_round_to(node, steps, ac_import_cast(node, zero_point, AC_TYPE_F32), AC_TYPE_U8);
}

static void check_factors(ac_import_node *node)
{
    for (int i = A; i <= B; i++) {
        const ac_tensor_info *info = ac_import_info(node, i);
        if (info->type != AC_TYPE_U8 && info->type != AC_TYPE_S8)
            AC_IMPORT_FAIL(node, AC_INVALID("input %d is %s, not of 8-bit integers", i,
                                            ac_describe(info).text));
        ac_onnx_check_zero_point(node, A_ZERO_POINT + i, info->type);
    }
}

/* A factor less its zero point, in F32, whose sums are exact up to 2^24. */
static ac_tensor *centred(ac_import_node *node, int index, int axis)
{
    ac_tensor *values = ac_import_cast(node, ac_import_input(node, index), AC_TYPE_F32);
    ac_tensor *zero_point =
        ac_onnx_spread_out(node, A_ZERO_POINT + index, values, (ac_onnx_spread){.axis = axis});
    return zero_point ? ac_import_binary(node, &ac_op_arithmetic_subtraction, values, zero_point)
                      : values;
}

static ac_tensor *centred_image(ac_import_node *node, int index)
{
    return centred(node, index, index == A);
}

static ac_tensor *convolve_exactly(ac_import_node *node)
{
    return ac_onnx_convolution(node, AC_CONVOLUTION_GEMM);
}

static ac_tensor *convolve_integers(ac_import_node *node)
{
    check_factors(node);
    return ac_import_cast(node, ac_import_convert_with(node, convolve_exactly, centred_image, 2),
                          AC_TYPE_S32);
}

static ac_tensor *in_whole_steps(ac_import_node *node, ac_tensor *tensor, int32_t zero_point)
{
    ac_quantization steps = {.scale = 1, .zero_point = zero_point};
    return tensor ? ac_import_reinterpret(
                        node, tensor, ac_import_quantized_type(tensor->info.type, &steps), steps)
                  : NULL;
}

static ac_tensor *sum_products(ac_import_node *node, ac_tensor *a, ac_tensor *b)
{
    ac_tensor *sums = ac_import_binary(node, &ac_op_gemm_lowp_matrix_multiply_core,
                                       in_whole_steps(node, a, 0), b);
    return ac_import_reinterpret(node, sums, AC_TYPE_S32, (ac_quantization){0});
}

/* After a dynamic quantisation, a's zero point is known only as the graph runs. It comes off the
 * product, times the sums of b's columns. */
static ac_tensor *multiply_integers(ac_import_node *node)
{
    check_factors(node);
    int32_t common;
    ac_tensor *zero_point = ac_import_input(node, A_ZERO_POINT);
    const ac_tensor_info *info = ac_import_info(node, B);
    if (info->rank != 2 || info->shape[0] > MAX_INTEGER_DEPTH ||
        !ac_onnx_common_zero_point(node, B_ZERO_POINT, &common) ||
        (zero_point && ac_tensor_info_elements(&zero_point->info) != 1)) {
        ac_tensor *a = centred(node, A, -2);
        return ac_import_cast(node, ac_import_binary(node, &ac_op_matmul, a, centred(node, B, -1)),
                              AC_TYPE_S32);
    }
    ac_tensor *b = in_whole_steps(node, ac_import_input(node, B), common);
    ac_tensor *product = sum_products(node, ac_import_input(node, A), b);
    if (!zero_point)
        return product;
    ac_tensor *ones =
        ac_import_broadcast(node, ac_import_scalar(node, AC_TYPE_U8, 1), AC_LIST(info->shape[0]));
    zero_point = ac_import_cast(node, ac_import_reshape(node, zero_point, AC_LIST(1)), AC_TYPE_S32);
    ac_tensor *excess = ac_import_binary(node, &ac_op_pixel_wise_multiplication,
                                         sum_products(node, ones, b), zero_point);
    return ac_import_binary(node, &ac_op_arithmetic_subtraction, product, excess);
}

const ac_import_operator ac_onnx_quantization[] = {
    {"ConvInteger", .convert = convolve_integers},
    {"DequantizeLinear", .convert = dequantize},
    {"DynamicQuantizeLinear", .convert = quantize_dynamically},
    {"MatMulInteger", .convert = multiply_integers},
    {"QuantizeLinear", .convert = quantize},
    {0},
};
