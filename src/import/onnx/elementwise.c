/* Operators that work on each value alone. */
#include "import/onnx/node.h"

#include <arm_compute/core/activation.h>

#include <math.h>

static ac_tensor *plain(ac_onnx_node *node)
{
    return ac_onnx_apply(node, node->row->op, node->inputs, NULL);
}

static ac_tensor *activate(ac_onnx_node *node, ac_activation activation)
{
    return ac_onnx_apply(node, &ac_op_activation, AC_TENSORS(ac_onnx_input(node, 0)), &activation);
}

static ac_tensor *plain_activation(ac_onnx_node *node)
{
    return activate(node, (ac_activation){.kind = node->row->variant});
}

static ac_tensor *leaky_relu(ac_onnx_node *node)
{
    return activate(
        node, (ac_activation){AC_ACTIVATION_LEAKY_RELU, .a = ac_onnx_float(node, "alpha", 0.01f)});
}

static ac_tensor *clip(ac_onnx_node *node)
{
    float low = (float)ac_onnx_input_scalar(node, 1, ac_onnx_float(node, "min", -INFINITY));
    float high = (float)ac_onnx_input_scalar(node, 2, ac_onnx_float(node, "max", INFINITY));
    return activate(node, (ac_activation){AC_ACTIVATION_CLAMP, low, high});
}

const ac_onnx_operator ac_onnx_elementwise[] = {
    {"Add", plain, .op = &ac_op_arithmetic_addition},
    {"Clip", .convert = clip},
    {"LeakyRelu", .convert = leaky_relu},
    {"Relu", plain_activation, .variant = AC_ACTIVATION_RELU},
    {"Sigmoid", plain_activation, .variant = AC_ACTIVATION_LOGISTIC},
    {"Tanh", plain_activation, .variant = AC_ACTIVATION_TANH},
    {0},
};
