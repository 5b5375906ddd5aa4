#include "import/onnx/heads.h"

#include <arm_compute/functions/pad.h>

#include "ops/tensor/indexing/from_start.h"

#include <math.h>

/* [batch, length, heads, size] */
static ac_tensor *split_heads(ac_import_node *node, ac_tensor *tensor, int heads)
{
    ac_list shape = ac_import_shape_of(tensor);
    const int64_t *size = shape.values;
    if (shape.count != 3 || heads < 1 || size[2] % heads)
        return AC_IMPORT_FAIL(node, AC_INVALID("%s cannot be split into %d heads",
                                               ac_describe_list(shape).text, heads));
    return ac_import_reshape(node, tensor, AC_LIST(size[0], size[1], heads, size[2] / heads));
}

static ac_tensor *join_heads(ac_import_node *node, ac_tensor *tensor)
{
    ac_list shape = ac_import_shape_of(tensor);
    const int64_t *size = shape.values;
    return ac_import_reshape(node, tensor, AC_LIST(size[0], size[1], size[2] * size[3]));
}

ac_tensor *ac_onnx_by_head(ac_import_node *node, ac_tensor *tensor, int heads)
{
    if (tensor && tensor->info.rank == 4)
        return tensor;
    return ac_import_permute(node, split_heads(node, tensor, heads), AC_LIST(0, 2, 1, 3));
}

ac_tensor *ac_onnx_attend(ac_import_node *node, ac_tensor *const *inputs,
                          const ac_attention_params *params, ac_tensor **presents)
{
    bool stages = inputs[AC_ATTENTION_PAST_KEYS] || inputs[AC_ATTENTION_COSINES];
    ac_tensor *outputs[] = {NULL, inputs[AC_ATTENTION_KEYS], inputs[AC_ATTENTION_VALUES]};
    ac_import_apply_into(node, &ac_op_attention, (ac_tensors){AC_ATTENTION_INPUTS, inputs}, params,
                         outputs, presents && stages ? 3 : 1);
    for (int i = 0; presents && i < 2; i++)
        presents[i] = outputs[1 + i];
    return params->transpose_dst ? join_heads(node, outputs[0]) : outputs[0];
}

ac_tensor *ac_onnx_attend_with_presents(ac_import_node *node, ac_tensor *const *inputs,
                                        const ac_attention_params *params)
{
    ac_tensor *presents[2] = {0};
    ac_tensor *dst = ac_onnx_attend(node, inputs, params, node->output_count > 1 ? presents : NULL);
    for (int i = 0; i < 2; i++)
        ac_import_set_output(node, 1 + i, presents[i]);
    return dst;
}

ac_tensor *ac_onnx_hide_other_keys(ac_import_node *node, ac_tensor *mask, int64_t keys)
{
    ac_list shape = ac_import_shape_of(mask);
    if (shape.count == 0 || shape.values[shape.count - 1] >= keys)
        return mask;
    ac_pad_params params = {.before.count = shape.count,
                            .after.count = shape.count,
                            .value = mask->info.type == AC_TYPE_BOOL ? 0 : -INFINITY};
    params.after.values[shape.count - 1] = keys - shape.values[shape.count - 1];
    return ac_import_apply(node, &ac_op_pad, AC_TENSORS(mask), &params);
}

ac_tensor *ac_onnx_rotate(ac_import_node *node, ac_tensor *src, int heads, ac_tensor *const *angles,
                          ac_tensor *positions, ac_rotary_embedding_params params)
{
    bool has_heads = src && src->info.rank == 4;
    src = has_heads ? src : split_heads(node, src, heads);
    int64_t rotated = params.rotated ? params.rotated : ac_import_shape_of(src).values[3];
    ac_tensor *rows[2];
    for (int i = 0; i < 2; i++) {
        rows[i] = positions ? ac_import_apply(node, &ac_op_gather_from_start,
                                              AC_TENSORS(angles[i], positions), NULL)
                            : angles[i];
        ac_list shape = ac_import_shape_of(rows[i]);
        const int64_t *size = shape.values;
        if (shape.count != 3 || size[2] != rotated / 2)
            AC_IMPORT_FAIL(node, AC_INVALID("the angles are %s, and not [batch,length,%" PRId64 "]",
                                            ac_describe_list(shape).text, rotated / 2));
        rows[i] = ac_import_reshape(node, rows[i],
                                    has_heads ? AC_LIST(size[0], 1, size[1], size[2])
                                              : AC_LIST(size[0], size[1], 1, size[2]));
    }
    ac_tensor *dst =
        ac_import_apply(node, &ac_op_rotary_embedding, AC_TENSORS(src, rows[0], rows[1]), &params);
    return has_heads ? dst : join_heads(node, dst);
}
