/* Operators that make a tensor from a few numbers. */
#include "import/onnx/compose.h"
#include "import/onnx/schema.h"

#include <math.h>

static ac_tensor *constant_of_shape(ac_onnx_node *node)
{
    ac_onnx_info(node, 0);
    ac_list shape = ac_onnx_input_list(node, 0);
    ac_span given = ac_proto_bytes(ac_onnx_attribute(node, "value"), ATTRIBUTE_TENSOR);
    if (given.size == 0)
        return ac_onnx_broadcast(node, ac_onnx_scalar(node, AC_TYPE_F32, 0), shape);

    ac_tensor *value = NULL;
    AC_ONNX_FAIL(node,
                 ac_onnx_load_tensor(ac_lowering_context(node->lowering), given, NULL, &value));
    ac_tensor *result = ac_onnx_broadcast(node, ac_onnx_reshape(node, value, (ac_list){0}), shape);
    ac_tensor_destroy(value);
    return result;
}

static ac_tensor *range(ac_onnx_node *node)
{
    ac_data_type type = ac_onnx_info(node, 0)->type;
    double start = ac_onnx_input_scalar(node, 0, 0), end = ac_onnx_input_scalar(node, 1, 0);
    double step = ac_onnx_input_scalar(node, 2, 1), count = ceil((end - start) / step);
    if (!isfinite(count))
        return AC_ONNX_FAIL(node,
                            AC_INVALID("steps of %g never lead from %g to %g", step, start, end));
    ac_tensor *steps =
        ac_onnx_cast(node, ac_onnx_count_up(node, ac_onnx_integer(fmax(count, 0))), type);
    steps = ac_onnx_binary(node, &ac_op_pixel_wise_multiplication, steps, ac_onnx_input(node, 2));
    return ac_onnx_binary(node, &ac_op_arithmetic_addition, steps, ac_onnx_input(node, 0));
}

static ac_tensor *eye_like(ac_onnx_node *node)
{
    const ac_tensor_info *info = ac_onnx_info(node, 0);
    if (info->rank != 2)
        return AC_ONNX_FAIL(node, AC_INVALID("%s is no matrix", ac_describe(info).text));
    ac_tensor *rows =
        ac_onnx_reshape(node, ac_onnx_count_up(node, info->shape[0]), AC_LIST(info->shape[0], 1));
    rows = ac_onnx_with_scalar(node, &ac_op_arithmetic_addition, rows, ac_onnx_int(node, "k", 0));
    ac_tensor *diagonal =
        ac_onnx_compare(node, AC_COMPARISON_EQUAL, rows, ac_onnx_count_up(node, info->shape[1]));
    return ac_onnx_cast(node, diagonal, ac_onnx_type_attribute(node, "dtype", info->type));
}

const ac_onnx_operator ac_onnx_generators[] = {
    {"ConstantOfShape", .convert = constant_of_shape},
    {"EyeLike", .convert = eye_like},
    {"Range", .convert = range},
    {0},
};
