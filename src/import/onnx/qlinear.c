/* The QLinear operators, ONNX's and onnxruntime's. Each is the float one of the same name, with a
 * scale and a zero point after every operand, and two more for its output. */
#include "import/onnx/scaling.h"

#include <string.h>

enum { TRIPLE = 3 }; /* an operand, its scale and its zero point */
enum { B_SCALE = 4, GEMM_BIAS = 6, GEMM_SCALE = 7, CONV_SCALE = 6, CONV_BIAS = 8 };

static const ac_onnx_spread first_axis = {0};

static ac_tensor *convert_floats(ac_import_node *node, const char *name,
                                 ac_import_input_maker *input_at, int count)
{
    const ac_import_operator *own = node->row;
    node->row = ac_onnx_find_operator((ac_span){(const uint8_t *)name, strlen(name)});
    ac_tensor *result = ac_import_convert_with(node, node->row->convert, input_at, count);
    node->row = own;
    return result;
}

/* Without a zero point, the output has the type of input `like`. */
static ac_tensor *quantize(ac_import_node *node, ac_tensor *result, int scale_index, int like)
{
    return ac_onnx_quantize(node, result, scale_index, first_axis,
                            ac_import_info(node, like)->type);
}

static ac_tensor *wrap(ac_import_node *node, ac_import_input_maker *input_at, int count,
                       int scale_index, int like)
{
    if (ac_onnx_int(node, "channels_last", 0))
        return AC_IMPORT_FAIL(node, AC_UNSUPPORTED("channels_last=1 is not supported"));
    const char *name = node->row->name + strlen("QLinear");
    return quantize(node, convert_floats(node, name, input_at, count), scale_index, like);
}

/* The scales of a matrix product are for a's rows and for b's columns. */
static ac_tensor *operand(ac_import_node *node, int index)
{
    return ac_onnx_dequantize(node, TRIPLE * index, (ac_onnx_spread){.axis = index - 2});
}

static ac_tensor *plain(ac_import_node *node)
{
    int count = node->row->variant;
    return wrap(node, operand, count, TRIPLE * count, 0);
}

static ac_tensor *softmax(ac_import_node *node)
{
    node->opset = ac_onnx_int(node, "opset", node->opset); /* whose rules for the axis it follows */
    return plain(node);
}

/* It is in the steps of the sums. */
static ac_tensor *bias(ac_import_node *node, int index)
{
    if (!ac_import_input(node, index))
        return NULL;
    ac_tensor *result = ac_import_cast(node, ac_import_input(node, index), AC_TYPE_F32);
    ac_tensor *first = ac_import_cast(node, ac_import_input(node, 1), AC_TYPE_F32);
    ac_tensor *second = ac_import_cast(node, ac_import_input(node, B_SCALE), AC_TYPE_F32);
    ac_tensor *scale = ac_import_binary(node, &ac_op_pixel_wise_multiplication, first, second);
    return ac_import_binary(node, &ac_op_pixel_wise_multiplication, result, scale);
}

static ac_tensor *convolution_operand(ac_import_node *node, int index)
{
    return index == AC_BIAS ? bias(node, CONV_BIAS)
                            : ac_onnx_dequantize(node, TRIPLE * index, first_axis);
}

static ac_tensor *convolution(ac_import_node *node)
{
    return wrap(node, convolution_operand, 3, CONV_SCALE, 0);
}

static ac_tensor *gemm_operand(ac_import_node *node, int index)
{
    if (index != AC_BIAS)
        return ac_onnx_dequantize(node, TRIPLE * index,
                                  (ac_onnx_spread){.axis = !ac_onnx_int(node, "transB", 0)});
    ac_tensor *result = bias(node, GEMM_BIAS);
    float alpha = ac_onnx_float(node, "alpha", 1);
    return result && alpha != 1
               ? ac_import_with_scalar(node, &ac_op_pixel_wise_multiplication, result, alpha)
               : result;
}

static ac_tensor *gemm(ac_import_node *node)
{
    ac_tensor *result = convert_floats(node, "Gemm", gemm_operand, 3);
    return ac_import_input(node, GEMM_SCALE) ? quantize(node, result, GEMM_SCALE, 0) : result;
}

static ac_tensor *part(ac_import_node *node, int index)
{
    return ac_onnx_dequantize(node, 2 + TRIPLE * index, first_axis);
}

static ac_tensor *concatenate(ac_import_node *node)
{
    return wrap(node, part, node->inputs.count / TRIPLE, 0, 2);
}

static ac_tensor *choice(ac_import_node *node, int index)
{
    return index ? ac_onnx_dequantize(node, TRIPLE * index - 2, first_axis)
                 : ac_import_input(node, 0);
}

static ac_tensor *where(ac_import_node *node)
{
    return wrap(node, choice, 3, 1 + 2 * TRIPLE, 1);
}

/* The variant is the number of operands. */
const ac_import_operator ac_onnx_qlinear[] = {
    {"QLinearConv", .convert = convolution},
    {"QLinearMatMul", plain, .variant = 2},
    {0},
};

const ac_import_operator ac_onnx_microsoft[] = {
    {"QGemm", .convert = gemm},
    {"QLinearAdd", plain, .variant = 2},
    {"QLinearAveragePool", plain, .variant = 1},
    {"QLinearConcat", .convert = concatenate},
    {"QLinearGlobalAveragePool", plain, .variant = 1},
    {"QLinearLeakyRelu", plain, .variant = 1},
    {"QLinearMul", plain, .variant = 2},
    {"QLinearSigmoid", plain, .variant = 1},
    {"QLinearSoftmax", softmax, .variant = 1},
    {"QLinearWhere", .convert = where},
    {0},
};
