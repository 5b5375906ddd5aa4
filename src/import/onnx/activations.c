#include "import/compose.h"
#include "import/onnx/node.h"

#include <math.h>

static ac_tensor *activate(ac_import_node *node, float a, float b)
{
    return ac_import_activate(node, ac_import_input(node, 0),
                              (ac_activation){node->row->variant, a, b});
}

static ac_tensor *plain(ac_import_node *node)
{
    return activate(node, 0, 0);
}

static ac_tensor *with_alpha(ac_import_node *node)
{
    return activate(node, ac_onnx_nonzero(node, "alpha", 1), 0);
}

static ac_tensor *relu(ac_import_node *node)
{
    return ac_type_in(ac_import_info(node, 0)->type, AC_FLOAT_TYPES)
               ? plain(node)
               : ac_import_with_scalar(node, &ac_op_elementwise_max, ac_import_input(node, 0), 0);
}

static ac_tensor *leaky_relu(ac_import_node *node)
{
    return ac_import_leaky_relu(node, ac_import_input(node, 0),
                                ac_onnx_float(node, "alpha", 0.01f));
}

static ac_tensor *thresholded_relu(ac_import_node *node)
{
    return activate(node, ac_onnx_float(node, "alpha", 1), 0);
}

static ac_tensor *selu(ac_import_node *node)
{
    return activate(node, ac_onnx_nonzero(node, "alpha", 1.67326319f),
                    ac_onnx_nonzero(node, "gamma", 1.05070102f));
}

static ac_tensor *hard_sigmoid(ac_import_node *node)
{
    return activate(node, ac_onnx_nonzero(node, "alpha", 0.2f), ac_onnx_float(node, "beta", 0.5f));
}

static ac_tensor *gelu(ac_import_node *node)
{
    bool uses_tanh = ac_onnx_choice(node, "approximate", "none tanh");
    return ac_import_activate(
        node, ac_import_input(node, 0),
        (ac_activation){.kind = uses_tanh ? AC_ACTIVATION_GELU_TANH : AC_ACTIVATION_GELU});
}

static ac_tensor *clip_between(ac_import_node *node, float low, float high)
{
    if (low != 0 || high != 0)
        return activate(node, low, high);
    /* A clamp takes two zeros for missing bounds. */
    ac_tensor *raised =
        ac_import_with_scalar(node, &ac_op_elementwise_max, ac_import_input(node, 0), 0);
    return ac_import_with_scalar(node, &ac_op_elementwise_min, raised, 0);
}

static ac_tensor *clip(ac_import_node *node)
{
    float low = ac_onnx_float(node, "min", -INFINITY), high = ac_onnx_float(node, "max", INFINITY);
    if (node->opset < 11 || (ac_type_in(ac_import_info(node, 0)->type, AC_FLOAT_TYPES) &&
                             ac_import_is_known(node, 1) && ac_import_is_known(node, 2))) {
        low = (float)ac_import_input_scalar(node, 1, low);
        high = (float)ac_import_input_scalar(node, 2, high);
        return clip_between(node, low > high ? high : low, high);
    }
    ac_tensor *result = ac_import_input(node, 0);
    if (ac_import_input(node, 1))
        result = ac_import_binary(node, &ac_op_elementwise_max, result, ac_import_input(node, 1));
    if (ac_import_input(node, 2))
        result = ac_import_binary(node, &ac_op_elementwise_min, result, ac_import_input(node, 2));
    return result;
}

static ac_tensor *shrink(ac_import_node *node)
{
    ac_tensor *x = ac_import_cast(node, ac_import_input(node, 0), AC_TYPE_F32);
    float bias = ac_onnx_float(node, "bias", 0), limit = ac_onnx_float(node, "lambd", 0.5f);
    ac_tensor *above = ac_import_compare(node, AC_COMPARISON_GREATER, x,
                                         ac_import_scalar(node, AC_TYPE_F32, limit));
    ac_tensor *below =
        ac_import_compare(node, AC_COMPARISON_LESS, x, ac_import_scalar(node, AC_TYPE_F32, -limit));
    ac_tensor *lowered = ac_import_with_scalar(node, &ac_op_arithmetic_subtraction, x, bias);
    ac_tensor *raised = ac_import_with_scalar(node, &ac_op_arithmetic_addition, x, bias);
    ac_tensor *rest =
        ac_import_select(node, above, lowered, ac_import_scalar(node, AC_TYPE_F32, 0));
    return ac_import_cast(node, ac_import_select(node, below, raised, rest),
                          ac_import_info(node, 0)->type);
}

const ac_import_operator ac_onnx_activations[] = {
    {"Celu", with_alpha, .variant = AC_ACTIVATION_CELU},
    {"Clip", clip, .variant = AC_ACTIVATION_CLAMP},
    {"Elu", with_alpha, .variant = AC_ACTIVATION_ELU},
    {"Gelu", .convert = gelu},
    {"HardSigmoid", hard_sigmoid, .variant = AC_ACTIVATION_HARD_SIGMOID},
    {"HardSwish", plain, .variant = AC_ACTIVATION_HARD_SWISH},
    {"LeakyRelu", .convert = leaky_relu},
    {"Mish", plain, .variant = AC_ACTIVATION_MISH},
    {"PRelu", ac_import_plain, .op = &ac_op_prelu},
    {"Relu", relu, .variant = AC_ACTIVATION_RELU},
    {"Selu", selu, .variant = AC_ACTIVATION_SELU},
    {"Shrink", .convert = shrink},
    {"Sigmoid", plain, .variant = AC_ACTIVATION_LOGISTIC},
    {"Softplus", plain, .variant = AC_ACTIVATION_SOFT_RELU},
    {"Softsign", plain, .variant = AC_ACTIVATION_SOFTSIGN},
    {"Swish", with_alpha, .variant = AC_ACTIVATION_SILU},
    {"Tanh", plain, .variant = AC_ACTIVATION_TANH},
    {"ThresholdedRelu", thresholded_relu, .variant = AC_ACTIVATION_THRESHOLDED_RELU},
    {0},
};
