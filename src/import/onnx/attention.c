/* The fused operators of transformers, which exporters write from opset 23 on. */
#include "import/onnx/heads.h"

enum { QUERIES, KEYS, VALUES, MASK, PAST_KEYS, PAST_VALUES, VALID_KEYS };

static ac_tensor *attention(ac_import_node *node)
{
    ac_onnx_has(node, "softmax_precision");     /* it is always F32 */
    ac_onnx_has(node, "qk_matmul_output_mode"); /* PyTorch sets it without taking that output */
    int heads = ac_onnx_int(node, "q_num_heads", 0),
        key_heads = ac_onnx_int(node, "kv_num_heads", 0);
    ac_tensor *inputs[AC_ATTENTION_INPUTS] = {
        [AC_ATTENTION_PAST_KEYS] = ac_import_input(node, PAST_KEYS),
        [AC_ATTENTION_PAST_VALUES] = ac_import_input(node, PAST_VALUES),
    };
    for (int i = QUERIES; i <= VALUES; i++)
        inputs[i] = ac_onnx_by_head(node, ac_import_input(node, i), i ? key_heads : heads);

    ac_tensor *mask = ac_import_input(node, MASK), *lengths = ac_import_input(node, VALID_KEYS);
    int64_t keys = ac_import_shape_of(inputs[AC_ATTENTION_KEYS]).values[2] +
                   ac_import_shape_of(inputs[AC_ATTENTION_PAST_KEYS]).values[2];
    if (mask)
        inputs[mask->info.type == AC_TYPE_BOOL ? AC_ATTENTION_MASK : AC_ATTENTION_BIAS] =
            ac_onnx_hide_other_keys(node, mask, keys);
    if (lengths && inputs[AC_ATTENTION_PAST_KEYS])
        return AC_IMPORT_FAIL(node, AC_INVALID("nonpad_kv_seqlen cannot go with a past"));
    if (lengths)
        inputs[AC_ATTENTION_LENGTHS] =
            ac_import_cast(node, ac_import_checked_lengths(node, lengths, keys), AC_TYPE_S32);

    ac_attention_params params = {
        .scale = ac_onnx_has(node, "scale") ? ac_onnx_nonzero(node, "scale", 1) : 0,
        .softcap = ac_onnx_float(node, "softcap", 0),
        .causal = ac_onnx_int(node, "is_causal", 0),
        .aligns_first = !lengths,
        .transpose_dst = ac_import_info(node, QUERIES)->rank == 3,
    };
    return ac_onnx_attend_with_presents(node, inputs, &params);
}

static ac_tensor *rotary_embedding(ac_import_node *node)
{
    ac_rotary_embedding_params params = {.rotated = ac_onnx_int(node, "rotary_embedding_dim", 0),
                                         .interleaved = ac_onnx_int(node, "interleaved", 0)};
    return ac_onnx_rotate(node, ac_import_input(node, 0), ac_onnx_int(node, "num_heads", 0),
                          (ac_tensor *[]){ac_import_input(node, 1), ac_import_input(node, 2)},
                          ac_import_input(node, 3), params);
}

const ac_import_operator ac_onnx_attention[] = {
    {"Attention", .convert = attention},
    {"RotaryEmbedding", .convert = rotary_embedding},
    {0},
};
