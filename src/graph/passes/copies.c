/* Saves a device the launches that would only move values again. */
#include <arm_compute/functions/blocks.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/reshape.h>

#include "graph/passes/rewrite.h"
#include "ops/tensor/concatenate/concatenate.h"

/* The concatenation of channels that computes an image, if each part is some of these groups. */
static ac_node *concatenation_of_groups(const ac_recording *recording, const ac_tensor *image,
                                        int64_t groups)
{
    ac_node *node = ac_private_producer(recording, image, &ac_op_concatenate);
    const ac_tensor_info *info = &image->info;
    int axis = info->layout == AC_LAYOUT_NCHW ? 1 : 3;
    if (!node || info->rank != 4 || ac_tensor_info_elements(info) == 0 ||
        (((const ac_concatenate_params *)node->params)->axis & 3) != axis ||
        groups > AC_MAX_PARAMETER)
        return NULL;
    for (int i = 0; i < node->input_count; i++) {
        const ac_tensor_info *part = &node->inputs[i]->info;
        if (part->layout != info->layout || part->shape[axis] % (info->shape[axis] / groups) != 0)
            return NULL;
    }
    return node;
}

/* Has a concatenation shuffle its output's channels too. */
static ac_status add_shuffle(ac_recording *recording, ac_node *concatenation, int64_t groups)
{
    ac_channel_shuffle_params params = {(int)groups};
    ac_node model = *concatenation;
    model.op = &ac_op_shuffled_concatenate;
    model.params = &params;
    model.params_size = sizeof params;
    return ac_recording_replace(recording, &model, concatenation);
}

static ac_status merge_shuffle(ac_recording *recording, ac_node *shuffle)
{
    int groups = ac_or_one(((const ac_channel_shuffle_params *)shuffle->params)->groups);
    ac_node *concatenation = concatenation_of_groups(recording, shuffle->inputs[0], groups);
    if (!concatenation || !ac_keeps_info(shuffle, shuffle->inputs[0]))
        return AC_OK;
    ac_node_set_output(recording, concatenation, 0, shuffle->outputs[0]);
    ac_recording_move(recording, concatenation, shuffle);
    return add_shuffle(recording, concatenation, groups);
}

/* Some exports of ShuffleNet V2 take every other channel of an image for each branch: they reshape
 * it to [N * C / 2, 2, H * W], swap the first two axes, and reshape that to [2, N, C / 2, H, W].
 * Those are views, but a convolution must then copy its half, whose channels have gaps. After a
 * shuffle with C / 2 groups, the same result is a view without gaps. */
static ac_status merge_alternation(ac_recording *recording, ac_node *last)
{
    ac_node *permute = ac_private_producer(recording, last->inputs[0], &ac_op_permute);
    ac_node *first =
        permute ? ac_private_producer(recording, permute->inputs[0], &ac_op_reshape) : NULL;
    if (!first || last->outputs[0]->info.rank != 5)
        return AC_OK;
    ac_tensor *image = first->inputs[0], *split;
    const int64_t *out = last->outputs[0]->info.shape;
    int64_t ways = out[0], batch = out[1], groups = out[2], height = out[3], width = out[4];
    if (image->info.layout != AC_LAYOUT_NCHW || ac_tensor_info_elements(&image->info) == 0 ||
        !ac_same_list(ac_tensor_info_shape(&image->info),
                      AC_LIST(batch, groups * ways, height, width)) ||
        !ac_same_list(ac_tensor_info_shape(&first->outputs[0]->info),
                      AC_LIST(batch * groups, ways, height * width)) ||
        !ac_same_list(((const ac_permute_params *)permute->params)->order, AC_LIST(1, 0, 2)))
        return AC_OK;
    ac_node *concatenation = concatenation_of_groups(recording, image, groups);
    if (!concatenation)
        return AC_OK;

    AC_TRY(add_shuffle(recording, concatenation, groups));
    AC_TRY(ac_recording_add_value(recording, first->name, NULL, &split));
    AC_TRY(ac_record(recording, &ac_op_reshape, AC_TENSORS(image), AC_TENSORS(split),
                     &(ac_reshape_params){AC_LIST(batch, ways, groups, height, width)}));
    ac_recording_move(recording, ac_node_at(recording, recording->nodes.count - 1), first);
    ac_recording_remove(recording, permute);
    return ac_replace_node(recording, last, &ac_op_permute, AC_TENSORS(split),
                           &(ac_permute_params){AC_LIST(1, 0, 2, 3, 4)});
}

/* An NCHW input that is converted for a layer can change its order in memory on the way. */
static ac_status convert_to_channels_last(ac_recording *recording, const ac_node *layer)
{
    ac_value *value = ac_value_in(recording, layer->inputs[0]);
    const ac_operator *op = value && value->producer ? value->producer->op : NULL;
    const ac_tensor_info *info = &layer->inputs[0]->info;
    if ((op != &ac_op_cast && op != &ac_op_quantization) || value->is_kept || value->is_placed ||
        info->rank != 4 || info->layout != AC_LAYOUT_NCHW)
        return AC_OK;
    return ac_lay_out_channels_last(recording, value);
}

ac_status ac_merge_copies(ac_recording *recording)
{
    AC_FOR_EACH_NODE (node, recording) {
        if (node->op == &ac_op_channel_shuffle)
            AC_TRY(ac_try_rewrite(merge_shuffle, recording, node));
        else if (node->op == &ac_op_reshape)
            AC_TRY(ac_try_rewrite(merge_alternation, recording, node));
        else if (node->op->traits & AC_TRAIT_CHANNELS_LAST)
            AC_TRY(convert_to_channels_last(recording, node));
    }
    ac_remove_dead_nodes(recording);
    return AC_OK;
}
