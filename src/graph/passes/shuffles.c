/* Recognises the functions that were exported as a permutation between two reshapes. Those would
 * put a tensor that lies channels-last back into its nominal order. */
#include <arm_compute/functions/blocks.h>
#include <arm_compute/functions/rearrange.h>

#include "graph/passes/rewrite.h"

static bool is_image(const ac_tensor_info *info)
{
    return info->rank == 4 && info->layout == AC_LAYOUT_NCHW && ac_tensor_info_elements(info) > 0 &&
           info->shape[1] <= AC_MAX_PARAMETER;
}

ac_status ac_rewrite_reshape(ac_recording *recording, ac_node *node)
{
    if (node->op != &ac_op_reshape)
        return AC_OK;
    const ac_node *earlier = ac_producer(recording, node->inputs[0], &ac_op_reshape);
    if (earlier && ac_is_private(recording, node->inputs[0]) &&
        !ac_value_in(recording, node->inputs[0])->has_given_info)
        ac_node_set(&node->inputs[0], earlier->inputs[0]);
    ac_trace_start_pattern(recording); /* two reshapes are one, whatever their shapes */

    const ac_node *permute = ac_producer(recording, node->inputs[0], &ac_op_permute);
    const ac_node *first =
        permute ? ac_producer(recording, permute->inputs[0], &ac_op_reshape) : NULL;
    if (!first || !is_image(&first->inputs[0]->info) || !is_image(&node->outputs[0]->info))
        return AC_OK;
    ac_tensor *src = first->inputs[0];
    const int64_t *in = src->info.shape;
    ac_list order = ((const ac_permute_params *)permute->params)->order;
    ac_list split = ac_tensor_info_shape(&first->outputs[0]->info);
    int64_t outer = split.values[1], inner = split.values[2];

    if (ac_same_list(order, AC_LIST(0, 2, 1, 3, 4)) &&
        ac_same_list(split, AC_LIST(in[0], outer, inner, in[2], in[3])) && ac_keeps_info(node, src))
        return ac_replace_node(recording, node, &ac_op_channel_shuffle, AC_TENSORS(src),
                               &(ac_channel_shuffle_params){(int)outer});
    if (ac_same_list(order, AC_LIST(0, 1, 4, 2, 5, 3)) &&
        ac_same_list(split, AC_LIST(in[0], outer, inner, inner, in[2], in[3])) &&
        ac_same_list(ac_tensor_info_shape(&node->outputs[0]->info),
                     AC_LIST(in[0], outer, in[2] * inner, in[3] * inner)))
        return ac_replace_node(recording, node, &ac_op_depth_to_space, AC_TENSORS(src),
                               &(ac_space_to_depth_params){(int)inner, AC_DEPTH_CRD});
    return AC_OK;
}
