#include <arm_compute/functions/pad.h>
#include <arm_compute/functions/pooling.h>
#include <arm_compute/functions/rearrange.h>

#include "import/onnx/window.h"
#include "import/quantized.h"
#include "ops/tensor/indexing/from_start.h"

#include <math.h>

enum { MAX_INDEXED_WINDOW = 64 };

static ac_pooling_params pooling_params(ac_import_node *node, const ac_tensor *src, int y_axis)
{
    ac_onnx_window window = ac_onnx_window_of(node, src, NULL, y_axis);
    if (!ac_onnx_has(node, "kernel_shape"))
        AC_IMPORT_FAIL(node, AC_INVALID("kernel_shape is missing"));
    return (ac_pooling_params){
        .kind = node->row->variant,
        .size = {window.size[0], window.size[1]},
        .stride = {window.stride[0], window.stride[1]},
        .dilation = {window.dilation[0], window.dilation[1]},
        .padding = window.padding,
        .include_padding = ac_onnx_int(node, "count_include_pad", 0),
        .round_up = ac_onnx_int(node, "ceil_mode", 0),
    };
}

/* What one position of the window sees of a padded image, for each pixel of `like`. */
static ac_tensor *tap(ac_import_node *node, ac_tensor *padded, const ac_pooling_params *params,
                      int position, ac_list like)
{
    ac_slice_params slice = {
        {.count = 2}, {.count = 2}, AC_LIST(params->stride[0], params->stride[1]), AC_LIST(2, 3)};
    int offsets[] = {position / params->size[1], position % params->size[1]};
    for (int axis = 0; axis < 2; axis++) {
        slice.starts.values[axis] = (int64_t)offsets[axis] * params->dilation[axis];
        slice.ends.values[axis] =
            slice.starts.values[axis] + (like.values[2 + axis] - 1) * params->stride[axis] + 1;
    }
    return ac_import_apply(node, &ac_op_slice, AC_TENSORS(padded), &slice);
}

/* The offset in src of each maximum: going through a window backwards, the first one prevails. */
static ac_tensor *places_of(ac_import_node *node, ac_tensor *src, ac_tensor *maxima,
                            const ac_pooling_params *params)
{
    int64_t positions = (int64_t)params->size[0] * params->size[1];
    if (positions > MAX_INDEXED_WINDOW)
        return AC_IMPORT_FAIL(
            node, AC_UNSUPPORTED("indices in windows of more than %d values are not supported",
                                 MAX_INDEXED_WINDOW));
    ac_list in = ac_import_shape_of(src), out = ac_import_shape_of(maxima);
    int64_t height = in.values[2], width = in.values[3];
    ac_tensor *offsets = ac_import_count_up(node, height * width);
    offsets = ac_onnx_int(node, "storage_order", 0)
                  ? ac_import_permute(
                        node, ac_import_reshape(node, offsets, AC_LIST(1, 1, width, height)),
                        AC_LIST(0, 1, 3, 2))
                  : ac_import_reshape(node, offsets, AC_LIST(1, 1, height, width));

    ac_padding sides = params->padding; /* with a stride more, for ceil_mode */
    ac_pad_params pad = {AC_LIST(0, 0, sides.top, sides.left),
                         AC_LIST(0, 0, (int64_t)sides.bottom + params->stride[0],
                                 (int64_t)sides.right + params->stride[1]),
                         .value = -INFINITY};
    src = ac_import_apply(node, &ac_op_pad, AC_TENSORS(src), &pad);
    pad.mode = AC_PAD_EDGE;
    offsets = ac_import_apply(node, &ac_op_pad, AC_TENSORS(offsets), &pad);
    ac_tensor *found = tap(node, offsets, params, (int)positions - 1, out);
    for (int i = (int)positions - 2; i >= 0; i--) {
        ac_tensor *is_here =
            ac_import_compare(node, AC_COMPARISON_EQUAL, tap(node, src, params, i, out), maxima);
        found = ac_import_select(node, is_here, tap(node, offsets, params, i, out), found);
    }
    ac_tensor *planes =
        ac_import_reshape(node, ac_import_count_up(node, in.values[0] * in.values[1]),
                          AC_LIST(in.values[0], in.values[1], 1, 1));
    planes = ac_import_with_scalar(node, &ac_op_pixel_wise_multiplication, planes,
                                   (double)(height * width));
    return ac_import_binary(node, &ac_op_arithmetic_addition, found, planes);
}

static ac_tensor *pool_as(ac_import_node *node, ac_tensor *src, ac_list shape, int y_axis)
{
    src = ac_import_reshape(node, src, shape);
    ac_pooling_params params = pooling_params(node, src, y_axis);
    return ac_import_apply(node, &ac_op_pooling, AC_TENSORS(src), &params);
}

/* Each plane, and then along the depth. PyTorch exports local response normalisation so. */
static ac_tensor *pool_volumes(ac_import_node *node)
{
    const int64_t *in = ac_import_info(node, 0)->shape;
    ac_tensor *planes =
        pool_as(node, ac_import_input(node, 0), AC_LIST(in[0] * in[1], in[2], in[3], in[4]), 1);
    ac_list flat = ac_import_shape_of(planes);
    ac_tensor *columns = ac_import_permute(node, planes, AC_LIST(0, 2, 3, 1));
    columns = pool_as(node, columns,
                      AC_LIST(flat.values[0], flat.values[2] * flat.values[3], 1, in[2]), -1);
    int64_t depth = ac_import_shape_of(columns).values[3];
    return ac_import_reshape(node, ac_import_permute(node, columns, AC_LIST(0, 2, 3, 1)),
                             AC_LIST(in[0], in[1], depth, flat.values[2], flat.values[3]));
}

static ac_tensor *pooling(ac_import_node *node)
{
    ac_onnx_has(node, "storage_order"); /* it concerns only the indices */
    if (ac_import_info(node, 0)->rank == 5)
        return pool_volumes(node);
    ac_data_type type = ac_import_info(node, 0)->type;
    ac_tensor *src = ac_onnx_as_image(node, 0);
    ac_quantization quantization = {.scale = 1};
    ac_data_type bytes = node->row->variant == AC_POOLING_MAX && ac_data_type_size(type) == 1
                             ? ac_import_quantized_type(type, &quantization)
                             : AC_TYPE_UNKNOWN;
    if (bytes)
        src = ac_import_dequantize(node, ac_import_reinterpret(node, src, bytes, quantization));
    ac_pooling_params params = pooling_params(node, src, ac_onnx_y_axis(node));
    ac_tensor *result = ac_import_apply(node, &ac_op_pooling, AC_TENSORS(src), &params);
    if (result && params.kind == AC_POOLING_MAX && node->output_count > 1)
        node->outputs[1] = ac_onnx_from_image(node, places_of(node, src, result, &params));
    if (bytes)
        result = ac_import_stored(node, ac_import_quantize(node, result, bytes, quantization));
    return ac_onnx_from_image(node, result);
}

static ac_tensor *unpooling(ac_import_node *node)
{
    ac_tensor *src = ac_onnx_as_image(node, 0);
    ac_pooling_params params = pooling_params(node, src, ac_onnx_y_axis(node));
    ac_list shape = ac_import_shape_of(src), given = ac_import_input_list(node, 2);
    int cut[] = {params.padding.top, params.padding.left, params.padding.bottom,
                 params.padding.right};
    for (int axis = 0; axis < 2; axis++)
        shape.values[2 + axis] =
            (ac_min(shape.values[2 + axis], INT32_MAX) - 1) * params.stride[axis] +
            params.size[axis] - cut[axis] - cut[2 + axis];
    ac_tensor *zeros = ac_onnx_from_image(
        node,
        ac_import_broadcast(node, ac_import_scalar(node, ac_import_info(node, 0)->type, 0), shape));
    shape = ac_import_shape_of(zeros);
    if (given.count && !ac_same_list(given, shape))
        return AC_IMPORT_FAIL(
            node, AC_UNSUPPORTED("an output_shape other than %s is not supported, since "
                                 "ONNX's reference and onnxruntime disagree on it",
                                 ac_describe_list(shape).text));
    ac_tensor *operands[] = {zeros, ac_import_input(node, 1), src};
    for (int i = 0; i < AC_COUNT(operands); i++)
        operands[i] = ac_import_reshape(node, operands[i], AC_LIST(-1));
    return ac_import_reshape(node,
                             ac_import_apply(node, &ac_op_scatter_elements_from_start,
                                             (ac_tensors){AC_COUNT(operands), operands}, NULL),
                             shape);
}

/* With zeros around it every window is whole, so its sum is its average times its size. */
static ac_tensor *norm_pooling(ac_import_node *node)
{
    ac_tensor *src = ac_onnx_as_image(node, 0);
    ac_pooling_params params = pooling_params(node, src, ac_onnx_y_axis(node));
    int power = ac_onnx_int(node, "p", 2);
    if (power < 1 || params.round_up)
        return AC_IMPORT_FAIL(node, AC_UNSUPPORTED("p below 1 and ceil_mode=1 are not supported"));
    params.include_padding = true;
    src = ac_import_with_scalar(node, &ac_op_elementwise_power,
                                ac_import_unary(node, AC_UNARY_ABS, src), power);
    ac_tensor *sums =
        ac_import_with_scalar(node, &ac_op_pixel_wise_multiplication,
                              ac_import_apply(node, &ac_op_pooling, AC_TENSORS(src), &params),
                              (double)params.size[0] * params.size[1]);
    return ac_onnx_from_image(
        node, ac_import_with_scalar(node, &ac_op_elementwise_power, sums, 1.0 / power));
}

static ac_tensor *global_pooling(ac_import_node *node)
{
    ac_pooling_params params = {.kind = node->row->variant};
    int rank = ac_import_info(node, 0)->rank;
    if (rank > 4)
        return ac_import_reduce(
            node, params.kind == AC_POOLING_MAX ? AC_REDUCTION_MAX : AC_REDUCTION_MEAN,
            ac_import_input(node, 0), ac_import_axes(2, rank));
    return ac_onnx_from_image(
        node,
        ac_import_apply(node, &ac_op_pooling, AC_TENSORS(ac_onnx_as_image(node, 0)), &params));
}

const ac_import_operator ac_onnx_pooling[] = {
    {"AveragePool", pooling, .variant = AC_POOLING_AVERAGE},
    {"GlobalAveragePool", global_pooling, .variant = AC_POOLING_AVERAGE},
    {"GlobalMaxPool", global_pooling, .variant = AC_POOLING_MAX},
    {"LpPool", norm_pooling, .variant = AC_POOLING_AVERAGE},
    {"MaxPool", pooling, .variant = AC_POOLING_MAX},
    {"MaxUnpool", .convert = unpooling},
    {0},
};
