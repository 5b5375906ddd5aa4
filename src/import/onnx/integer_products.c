/* The integer kernels take one constant zero point for each factor. Any other, such as that of a
 * dynamic quantisation, comes off the sums afterwards. With P for the product and 1 for a tensor of
 * ones,
 *
 *     P(a - za, b - zb) = P(a, b) - za P(1, b) - zb (P(a, 1) - za P(1, 1))
 *
 * and those products whose factors are constant are folded. For a layer with a constant matrix, the
 * function `centred_sums` does all that. */
#include "import/onnx/integer_products.h"

#include <arm_compute/functions/convolution.h>

#include "import/onnx/scaling.h"
#include "ops/neural/gemm/centred_sums.h"
#include "ops/neural/gemm/quantized_product.h"

typedef struct factor {
    ac_tensor *values;     /* quantised with a scale of 1 */
    ac_tensor *ones;       /* to stand in for them, if the other factor needs that */
    ac_tensor *zero_point; /* S32 that broadcasts to the sums, or NULL if `values` has it */
} factor;

static ac_tensor *with_unit_scale(ac_import_node *node, ac_tensor *tensor, int32_t zero_point)
{
    ac_quantization quantization = {.scale = 1, .zero_point = zero_point};
    return tensor
               ? ac_import_reinterpret(node, tensor,
                                       ac_import_quantized_type(tensor->info.type, &quantization),
                                       quantization)
               : NULL;
}

void ac_onnx_check_factor(ac_import_node *node, ac_onnx_factor given)
{
    const ac_tensor_info *info = ac_import_info(node, given.values);
    if (info->type != AC_TYPE_U8 && info->type != AC_TYPE_S8)
        AC_IMPORT_FAIL(node, AC_INVALID("input %d is %s, not of 8-bit integers", given.values,
                                        ac_describe(info).text));
    ac_onnx_check_zero_point(node, given.zero_point, info->type);
}

/* `values` is the node's input, perhaps rearranged. Several zero points follow `axis` of that. */
static factor factor_of(ac_import_node *node, ac_onnx_factor given, ac_tensor *values, int axis)
{
    ac_onnx_check_factor(node, given);
    int32_t common;
    if (ac_onnx_common_zero_point(node, given.zero_point, &common))
        return (factor){.values = with_unit_scale(node, values, common)};
    ac_tensor *zero_point =
        ac_onnx_spread_out(node, given.zero_point, values, (ac_onnx_spread){.axis = axis});
    return (factor){.values = with_unit_scale(node, values, 0),
                    .zero_point = ac_import_cast(node, zero_point, AC_TYPE_S32)};
}

static ac_tensor *ones_of(ac_import_node *node, ac_list shape)
{
    return with_unit_scale(
        node, ac_import_broadcast(node, ac_import_scalar(node, AC_TYPE_S8, 1), shape), 0);
}

static ac_tensor *less_multiple(ac_import_node *node, ac_tensor *sums, ac_tensor *zero_point,
                                ac_tensor *others)
{
    return ac_import_binary(
        node, &ac_op_arithmetic_subtraction, sums,
        ac_import_binary(node, &ac_op_pixel_wise_multiplication, others, zero_point));
}

static ac_list with_matrix(ac_list batch, int64_t rows, int64_t columns)
{
    batch.values[batch.count++] = rows;
    batch.values[batch.count++] = columns;
    return batch;
}

/* [count, rows, columns], for all the matrices of the batch. */
static ac_tensor *each_matrix(ac_import_node *node, ac_tensor *matrices,
                              const ac_tensor_info *batch)
{
    const int64_t *size = matrices->info.shape + matrices->info.rank - 2;
    ac_list shape = with_matrix(ac_tensor_info_shape(batch), size[0], size[1]);
    if (!ac_same_list(shape, ac_import_shape_of(matrices)))
        matrices = ac_import_broadcast(node, matrices, shape);
    if (!matrices) /* and the batch may be too large to count */
        return NULL;
    return ac_import_reshape(node, matrices,
                             AC_LIST(ac_info_extent(batch, 0, batch->rank), size[0], size[1]));
}

/* A 1x1 convolution, with a pixel for each of a's rows and a group for each pair of matrices. */
static ac_tensor *multiply_batches(ac_import_node *node, ac_tensor *a, ac_tensor *b)
{
    ac_tensor_info batch = a->info, other = b->info;
    batch.rank -= 2;
    other.rank -= 2;
    int64_t rows = a->info.shape[batch.rank], depth = a->info.shape[batch.rank + 1];
    int64_t columns = b->info.shape[other.rank + 1];
    if (depth != b->info.shape[other.rank] || ac_broadcast(&batch, &other) != AC_OK)
        return AC_IMPORT_FAIL(node, AC_INVALID("%s cannot be multiplied by %s",
                                               ac_describe_shape(&a->info).text,
                                               ac_describe_shape(&b->info).text));
    ac_list shape = with_matrix(ac_tensor_info_shape(&batch), rows, columns);
    if (!ac_tensor_info_elements(&a->info) || !ac_tensor_info_elements(&b->info))
        return ac_import_broadcast(node, ac_import_scalar(node, AC_TYPE_S32, 0), shape);
    a = ac_import_permute(node, each_matrix(node, a, &batch), AC_LIST(1, 0, 2));
    b = ac_import_permute(node, each_matrix(node, b, &batch), AC_LIST(0, 2, 1));
    int64_t count = ac_import_shape_of(b).values[0];
    a = ac_import_reshape(node, a, AC_LIST(rows, count * depth, 1, 1));
    b = ac_import_reshape(node, b, AC_LIST(count * columns, depth, 1, 1));
    ac_tensor *sums = ac_onnx_convolve_in_pieces(
        node, &ac_op_convolution_sums, AC_TENSORS(a, b), count,
        &(ac_convolution_params){.groups = (int)ac_min(count, INT32_MAX)});
    sums = ac_import_reshape(node, sums, AC_LIST(rows, count, columns));
    return ac_import_reshape(node, ac_import_permute(node, sums, AC_LIST(1, 0, 2)), shape);
}

static ac_tensor *multiply(ac_import_node *node, ac_tensor *a, ac_tensor *b)
{
    if (node->status != AC_OK)
        return NULL;
    if (b->info.rank > 2 || b->info.shape[0] > AC_MAX_PRODUCT_DEPTH)
        return multiply_batches(node, a, b);
    ac_tensor *sums = ac_import_binary(node, &ac_op_gemm_lowp_matrix_multiply_core, a, b);
    return ac_import_reinterpret(node, sums, AC_TYPE_S32, (ac_quantization){0});
}

/* P(a - za, b) */
static ac_tensor *centred_times(ac_import_node *node, factor a, ac_tensor *b)
{
    ac_tensor *sums = multiply(node, a.values, b);
    return a.zero_point ? less_multiple(node, sums, a.zero_point, multiply(node, a.ones, b)) : sums;
}

static ac_tensor *centred_product(ac_import_node *node, factor a, factor b)
{
    ac_tensor *sums = centred_times(node, a, b.values);
    return b.zero_point ? less_multiple(node, sums, b.zero_point, centred_times(node, a, b.ones))
                        : sums;
}

/* A vector becomes a matrix of this shape. */
static ac_tensor *matrices_of(ac_import_node *node, ac_onnx_factor given, ac_list vector)
{
    const ac_tensor_info *info = ac_import_info(node, given.values);
    ac_tensor *values = ac_import_input(node, given.values);
    if (info->rank == 0)
        return AC_IMPORT_FAIL(node, AC_INVALID("input %d is a scalar", given.values));
    if (given.is_transposed)
        return ac_import_permute(node, values, AC_LIST(1, 0));
    return info->rank == 1 ? ac_import_reshape(node, values, vector) : values;
}

static bool is_bytes(const ac_tensor *tensor)
{
    return tensor && ac_type_in(tensor->info.type, AC_TYPES(U8) | AC_TYPES(S8));
}

/* Whether rows with one zero point that only a run knows are multiplied by a constant matrix. */
static bool is_dynamic_layer(ac_import_node *node, ac_onnx_factor a, ac_onnx_factor b)
{
    const ac_tensor *weights = ac_import_input(node, b.values);
    const ac_tensor *zero_points = ac_import_input(node, b.zero_point);
    return is_bytes(ac_import_input(node, a.values)) && is_bytes(weights) && !a.is_transposed &&
           !b.is_transposed && weights->storage->constant && weights->info.rank == 2 &&
           weights->info.shape[0] <= AC_MAX_PRODUCT_DEPTH &&
           !ac_import_is_known(node, a.zero_point) &&
           ac_import_info(node, a.zero_point)->rank <= 1 &&
           ac_tensor_info_elements(ac_import_info(node, a.zero_point)) == 1 &&
           ac_import_is_known(node, b.zero_point) && (!zero_points || zero_points->info.rank <= 1);
}

/* Every new shape lowers these by the hundred, so this takes few calls and reads no constant. */
static ac_tensor *multiply_dynamic_layer(ac_import_node *node, ac_onnx_factor a, ac_onnx_factor b)
{
    ac_tensor *rows = ac_import_input(node, a.values), *weights = ac_import_input(node, b.values);
    ac_onnx_check_zero_point(node, a.zero_point, rows->info.type);
    ac_onnx_check_zero_point(node, b.zero_point, weights->info.type);
    ac_tensor *left = with_unit_scale(node, rows, 0);
    ac_tensor *sums = ac_import_binary(node, &ac_op_gemm_lowp_matrix_multiply_core, left,
                                       with_unit_scale(node, weights, 0));
    return ac_import_apply(node, &ac_op_centred_sums,
                           AC_TENSORS(sums, rows, weights, ac_import_input(node, a.zero_point),
                                      ac_import_input(node, b.zero_point)),
                           NULL);
}

ac_tensor *ac_onnx_multiply_integers(ac_import_node *node, ac_onnx_factor a, ac_onnx_factor b)
{
    if (is_dynamic_layer(node, a, b))
        return multiply_dynamic_layer(node, a, b);
    int64_t length = ac_import_info(node, a.values)->shape[0];
    factor left = factor_of(node, a, matrices_of(node, a, AC_LIST(1, length)), -2);
    length = ac_import_info(node, b.values)->shape[0];
    factor right = factor_of(node, b, matrices_of(node, b, AC_LIST(length, 1)), -1);
    if (node->status != AC_OK)
        return NULL;
    int64_t depth = left.values->info.shape[left.values->info.rank - 1];
    if (left.zero_point)
        left.ones = ones_of(node, AC_LIST(1, depth));
    if (right.zero_point)
        right.ones = ones_of(node, AC_LIST(depth, 1));
    ac_tensor *sums = centred_product(node, left, right);

    ac_list whole = ac_import_shape_of(sums), shape = {0};
    for (int axis = 0; axis < whole.count; axis++) {
        int from = axis == whole.count - 1 ? b.values : a.values;
        if (axis < whole.count - 2 || ac_import_info(node, from)->rank > 1)
            shape.values[shape.count++] = whole.values[axis];
    }
    return ac_import_reshape(node, sums, shape);
}
