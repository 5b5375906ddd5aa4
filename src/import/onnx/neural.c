/* The layers of networks. */
#include <arm_compute/functions/batch_normalization.h>
#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/pooling.h>
#include <arm_compute/functions/softmax.h>

#include "import/onnx/window.h"

#include <float.h>

static ac_tensor *convolution(ac_onnx_node *node)
{
    ac_tensor *src = ac_onnx_as_image(node, 0), *weights = ac_onnx_as_image(node, 1);
    ac_onnx_window window = ac_onnx_window_of(node, src, weights);
    ac_convolution_params params = {
        .stride = {window.stride[0], window.stride[1]},
        .dilation = {window.dilation[0], window.dilation[1]},
        .padding = window.padding,
        .groups = ac_onnx_int(node, "group", 1),
    };
    return ac_onnx_from_image(node, ac_onnx_apply(node, &ac_op_convolution,
                                                  AC_TENSORS(src, weights, ac_onnx_input(node, 2)),
                                                  &params));
}

static ac_tensor *pooling(ac_onnx_node *node)
{
    ac_tensor *src = ac_onnx_as_image(node, 0);
    ac_onnx_window window = ac_onnx_window_of(node, src, NULL);
    if (!ac_onnx_has(node, "kernel_shape"))
        return AC_ONNX_FAIL(node, AC_INVALID("kernel_shape is missing"));
    ac_onnx_has(node, "storage_order"); /* it concerns only the indices */
    ac_pooling_params params = {
        .kind = node->row->variant,
        .size = {window.size[0], window.size[1]},
        .stride = {window.stride[0], window.stride[1]},
        .dilation = {window.dilation[0], window.dilation[1]},
        .padding = window.padding,
        .include_padding = ac_onnx_int(node, "count_include_pad", 0),
        .round_up = ac_onnx_int(node, "ceil_mode", 0),
    };
    return ac_onnx_from_image(node, ac_onnx_apply(node, &ac_op_pooling, AC_TENSORS(src), &params));
}

static ac_tensor *global_pooling(ac_onnx_node *node)
{
    ac_pooling_params params = {.kind = node->row->variant};
    return ac_onnx_from_image(
        node, ac_onnx_apply(node, &ac_op_pooling, AC_TENSORS(ac_onnx_as_image(node, 0)), &params));
}

static ac_tensor *batch_normalization(ac_onnx_node *node)
{
    ac_onnx_has(node, "momentum");
    if (ac_onnx_int(node, "training_mode", 0) || !ac_onnx_int(node, "spatial", 1))
        return AC_ONNX_FAIL(node,
                            AC_UNSUPPORTED("training_mode=1 and spatial=0 are not supported"));
    float epsilon = ac_onnx_float(node, "epsilon", 1e-5f);
    ac_batch_normalization_params params = {.epsilon = epsilon != 0 ? epsilon : FLT_MIN};
    return ac_onnx_apply(node, &ac_op_batch_normalization,
                         AC_TENSORS(ac_onnx_input(node, 0), ac_onnx_input(node, 3),
                                    ac_onnx_input(node, 4), ac_onnx_input(node, 2),
                                    ac_onnx_input(node, 1)),
                         &params);
}

static ac_tensor *gemm(ac_onnx_node *node)
{
    ac_gemm_params params = {
        .alpha = ac_onnx_float(node, "alpha", 1),
        .beta = ac_onnx_float(node, "beta", 1),
        .transpose_a = ac_onnx_int(node, "transA", 0),
        .transpose_b = ac_onnx_int(node, "transB", 0),
    };
    if (params.alpha == 0)
        return AC_ONNX_FAIL(node, AC_UNSUPPORTED("alpha=0 is not supported"));
    ac_tensor *a = ac_onnx_input(node, 0), *b = ac_onnx_input(node, 1);
    ac_tensor *c = params.beta != 0 ? ac_onnx_input(node, 2) : NULL;
    ac_list rows = ac_onnx_shape_of(a), weights = ac_onnx_shape_of(b), bias = ac_onnx_shape_of(c);

    /* As a layer it can take in a batch normalisation or a residual. */
    bool is_layer =
        params.alpha == 1 && params.transpose_b && !params.transpose_a && rows.count == 2 &&
        (!c || (params.beta == 1 && bias.count == 1 && bias.values[0] == weights.values[0]));
    return is_layer ? ac_onnx_apply(node, &ac_op_fully_connected, AC_TENSORS(a, b, c), NULL)
                    : ac_onnx_apply(node, &ac_op_gemm, AC_TENSORS(a, b, c), &params);
}

static ac_tensor *softmax(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    bool flattens = node->opset < 13; /* all the axes from the given one on count as one */
    int axis = ac_onnx_axis(node, 0, ac_onnx_int(node, "axis", flattens ? 1 : -1));
    ac_list shape = ac_tensor_info_shape(info), merged = shape;
    if (flattens) {
        merged.values[axis] = ac_info_extent(info, axis, info->rank);
        merged.count = axis + 1;
    }
    ac_tensor *src = ac_onnx_reshape(node, ac_onnx_input(node, 0), merged);
    ac_softmax_params params = {.axis = AC_LIST(axis)};
    return ac_onnx_reshape(node, ac_onnx_apply(node, node->row->op, AC_TENSORS(src), &params),
                           shape);
}

const ac_onnx_operator ac_onnx_neural[] = {
    {"AveragePool", pooling, .variant = AC_POOLING_AVERAGE},
    {"BatchNormalization", .convert = batch_normalization},
    {"Conv", .convert = convolution},
    {"Gemm", .convert = gemm},
    {"GlobalAveragePool", global_pooling, .variant = AC_POOLING_AVERAGE},
    {"GlobalMaxPool", global_pooling, .variant = AC_POOLING_MAX},
    {"LogSoftmax", softmax, .op = &ac_op_log_softmax},
    {"MaxPool", pooling, .variant = AC_POOLING_MAX},
    {"Softmax", softmax, .op = &ac_op_softmax},
    {0},
};
