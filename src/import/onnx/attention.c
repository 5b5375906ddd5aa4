/* The fused operators of transformers, which exporters write from opset 23 on. */
#include <arm_compute/functions/gemm.h>

#include "import/compose.h"
#include "import/onnx/node.h"
#include "ops/neural/softmax/softmax.h"
#include "ops/tensor/indexing/from_start.h"

#include <math.h>

enum { QUERIES, KEYS, VALUES, MASK, PAST_KEYS, PAST_VALUES, VALID_KEYS };

/* [batch, length, heads x size] as [batch, heads, length, size], which a rank of 4 is already. */
static ac_tensor *by_head(ac_import_node *node, int index, int heads)
{
    const ac_tensor_info *info = ac_import_info(node, index);
    if (info->rank == 4)
        return ac_import_input(node, index);
    if (info->rank != 3 || heads < 1)
        return AC_IMPORT_FAIL(node, AC_INVALID("input %d is %s, with %d heads", index,
                                               ac_describe(info).text, heads));
    ac_list shape = AC_LIST(info->shape[0], info->shape[1], heads, info->shape[2] / heads);
    return ac_import_permute(node, ac_import_reshape(node, ac_import_input(node, index), shape),
                             AC_LIST(0, 2, 1, 3));
}

/* The reverse, if input 0 needed it. */
static ac_tensor *join_heads(ac_import_node *node, ac_tensor *tensor)
{
    if (!tensor || ac_import_info(node, 0)->rank == 4)
        return tensor;
    tensor = ac_import_permute(node, tensor, AC_LIST(0, 2, 1, 3));
    ac_list shape = ac_import_shape_of(tensor);
    return ac_import_reshape(
        node, tensor, AC_LIST(shape.values[0], shape.values[1], shape.values[2] * shape.values[3]));
}

static ac_tensor *with_past(ac_import_node *node, int index, int past)
{
    ac_tensor *tensor = by_head(node, index, ac_onnx_int(node, "kv_num_heads", 0));
    if (ac_import_input(node, past))
        tensor = ac_import_join(node, AC_TENSORS(ac_import_input(node, past), tensor), 2);
    ac_import_set_output(node, index, tensor);
    return tensor;
}

/* a x b, where groups of a's heads share each of b's. */
static ac_tensor *multiply_heads(ac_import_node *node, ac_tensor *a, ac_tensor *b, float scale)
{
    ac_list left = ac_import_shape_of(a), right = ac_import_shape_of(b);
    const int64_t *x = left.values, *y = right.values;
    a = ac_import_reshape(node, a, AC_LIST(x[0], y[1], x[1] / ac_max(y[1], 1), x[2], x[3]));
    b = ac_import_reshape(node, b, AC_LIST(y[0], y[1], 1, y[2], y[3]));
    ac_tensor *product =
        ac_import_apply(node, &ac_op_matmul, AC_TENSORS(a, b), &(ac_matmul_params){.alpha = scale});
    return ac_import_reshape(node, product, AC_LIST(x[0], x[1], x[2], y[3]));
}

static ac_tensor *keep_where(ac_import_node *node, ac_tensor *condition, ac_tensor *scores)
{
    return ac_import_select(node, condition, scores,
                            ac_import_scalar(node, ac_import_info(node, 0)->type, -INFINITY));
}

static ac_tensor *apply_masks(ac_import_node *node, ac_tensor *scores)
{
    ac_tensor *mask = ac_import_input(node, MASK);
    ac_list shape = ac_import_shape_of(scores);
    if (ac_import_input(node, VALID_KEYS) ||
        (mask && mask->info.rank && mask->info.shape[mask->info.rank - 1] != shape.values[3]))
        return AC_IMPORT_FAIL(
            node,
            AC_UNSUPPORTED("nonpad_kv_seqlen and masks shorter than the keys are not supported"));
    if (mask)
        scores = mask->info.type == AC_TYPE_BOOL
                     ? keep_where(node, mask, scores)
                     : ac_import_binary(node, &ac_op_arithmetic_addition, scores, mask);
    if (!ac_onnx_int(node, "is_causal", 0))
        return scores;
    int64_t past = ac_import_shape_of(ac_import_input(node, PAST_KEYS)).values[2];
    ac_tensor *rows = ac_import_reshape(node, ac_import_count_up(node, shape.values[2]),
                                        AC_LIST(shape.values[2], 1));
    rows = ac_import_with_scalar(node, &ac_op_arithmetic_addition, rows, (double)past);
    return keep_where(node,
                      ac_import_compare(node, AC_COMPARISON_GREATER_EQUAL, rows,
                                        ac_import_count_up(node, shape.values[3])),
                      scores);
}

static ac_tensor *attention(ac_import_node *node)
{
    ac_onnx_has(node, "softmax_precision"); /* it is always F32 */
    ac_tensor *queries = by_head(node, QUERIES, ac_onnx_int(node, "q_num_heads", 0));
    ac_tensor *keys = with_past(node, KEYS, PAST_KEYS),
              *values = with_past(node, VALUES, PAST_VALUES);
    float size = (float)ac_max(ac_import_shape_of(queries).values[3], 1),
          cap = ac_onnx_float(node, "softcap", 0);
    if (cap != 0 && (ac_import_input(node, MASK) || ac_onnx_int(node, "is_causal", 0)))
        return AC_IMPORT_FAIL(node, AC_UNSUPPORTED("softcap with a mask is not supported"));

    ac_tensor *scores =
        multiply_heads(node, queries, ac_import_permute(node, keys, AC_LIST(0, 1, 3, 2)),
                       ac_onnx_nonzero(node, "scale", 1 / sqrtf(size)));
    if (cap != 0)
        scores =
            ac_import_activate(node, scores, (ac_activation){AC_ACTIVATION_TANH, cap, 1 / cap});
    scores =
        ac_import_apply(node, &ac_op_masked_softmax, AC_TENSORS(apply_masks(node, scores)), NULL);
    return join_heads(node, multiply_heads(node, scores, values, 1));
}

/* The cosines or the sines as [batch, 1, length, pairs], with an axis for a pair's members. */
static ac_tensor *angles(ac_import_node *node, int index, bool interleaved)
{
    ac_tensor *table = ac_import_input(node, index), *positions = ac_import_input(node, 3);
    if (positions)
        table = ac_import_apply(node, &ac_op_gather_from_start, AC_TENSORS(table, positions), NULL);
    ac_list shape = ac_import_shape_of(table);
    const int64_t *size = shape.values;
    return ac_import_reshape(
        node, table,
        AC_LIST(size[0], 1, size[1], interleaved ? size[2] : 1, interleaved ? 1 : size[2]));
}

static ac_tensor *rotary_embedding(ac_import_node *node)
{
    ac_tensor *x = by_head(node, 0, ac_onnx_int(node, "num_heads", 0));
    ac_list shape = ac_import_shape_of(x);
    const int64_t *size = shape.values;
    int64_t turned = ac_onnx_int(node, "rotary_embedding_dim", 0);
    bool interleaved = ac_onnx_int(node, "interleaved", 0);
    turned = turned ? turned : size[3];

    int members = interleaved ? 4 : 3;
    ac_tensor *pairs =
        ac_import_reshape(node, ac_import_slice(node, x, 3, 0, turned),
                          AC_LIST(size[0], size[1], size[2], interleaved ? turned / 2 : 2,
                                  interleaved ? 2 : turned / 2));
    ac_tensor *second =
        ac_import_unary(node, AC_UNARY_NEG, ac_import_slice(node, pairs, members, 1, 2));
    ac_tensor *quarter = ac_import_join(
        node, AC_TENSORS(second, ac_import_slice(node, pairs, members, 0, 1)), members);
    pairs = ac_import_binary(node, &ac_op_pixel_wise_multiplication, pairs,
                             angles(node, 1, interleaved));
    quarter = ac_import_binary(node, &ac_op_pixel_wise_multiplication, quarter,
                               angles(node, 2, interleaved));
    ac_tensor *result =
        ac_import_reshape(node, ac_import_binary(node, &ac_op_arithmetic_addition, pairs, quarter),
                          AC_LIST(size[0], size[1], size[2], turned));
    if (turned < size[3])
        result = ac_import_join(
            node, AC_TENSORS(result, ac_import_slice(node, x, 3, turned, size[3])), 3);
    return join_heads(node, result);
}

const ac_import_operator ac_onnx_attention[] = {
    {"Attention", .convert = attention},
    {"RotaryEmbedding", .convert = rotary_embedding},
    {0},
};
