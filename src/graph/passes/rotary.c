/* Recognises a rotary embedding that was exported as x cos + concatenate(-second half, first half)
 * sin. */
#include <arm_compute/functions/attention.h>
#include <arm_compute/functions/concatenate.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/unary.h>

#include "graph/passes/rewrite.h"

/* Where a slice starts on the last axis, or -1 if it takes steps. */
static int64_t start_of_slice(const ac_node *slice)
{
    const ac_slice_params *params = slice->params;
    const ac_tensor_info *src = &slice->inputs[0]->info;
    int64_t start = 0, size = src->shape[src->rank - 1];
    for (int i = 0; i < params->steps.count; i++)
        if (params->steps.values[i] != 1)
            return -1;
    for (int i = 0; i < params->starts.count; i++) {
        int64_t axis = params->axes.count ? params->axes.values[i] : i;
        if (axis == -1 || axis == src->rank - 1)
            start = params->starts.values[i];
    }
    return start < 0 ? ac_max(start + size, 0) : start;
}

/* The tensor of whose rows this is half number `which`, or NULL. */
static ac_tensor *whole_of(const ac_recording *recording, const ac_tensor *half, int which)
{
    const ac_node *slice = ac_producer(recording, half, &ac_op_slice);
    const ac_node *node = slice ? slice : ac_producer(recording, half, &ac_op_split);
    if (!node || half->info.rank == 0)
        return NULL;
    ac_list doubled = ac_tensor_info_shape(&half->info);
    int64_t pairs = doubled.values[doubled.count - 1];
    doubled.values[doubled.count - 1] *= 2;
    bool is_in_place = slice ? start_of_slice(slice) == which * pairs
                             : node->output_count == 2 && node->outputs[which] == half;
    return is_in_place && ac_same_list(doubled, ac_tensor_info_shape(&node->inputs[0]->info))
               ? node->inputs[0]
               : NULL;
}

/* The x of concatenate(-second half of x, first half of x), or NULL. */
static ac_tensor *before_quarter_turn(const ac_recording *recording, const ac_tensor *turned)
{
    const ac_node *join = ac_producer(recording, turned, &ac_op_concatenate);
    const ac_node *negation = join && join->input_count == 2
                                  ? ac_unary_producer(recording, join->inputs[0], AC_UNARY_NEG)
                                  : NULL;
    if (!negation)
        return NULL;
    int axis = ((const ac_concatenate_params *)join->params)->axis;
    ac_tensor *x = whole_of(recording, negation->inputs[0], 1);
    bool joins_rows = axis == -1 || axis == turned->info.rank - 1;
    return joins_rows && x == whole_of(recording, join->inputs[1], 0) ? x : NULL;
}

ac_status ac_rewrite_rotary(ac_recording *recording, ac_node *node)
{
    bool is_replaced = false;
    for (int choice = 0; choice < 4 && ac_node_is(node, &ac_op_arithmetic_addition); choice++) {
        const ac_operator *times = &ac_op_pixel_wise_multiplication;
        const ac_node *by_sine = ac_producer(recording, node->inputs[choice / 2], times);
        const ac_node *by_cosine = ac_producer(recording, node->inputs[!(choice / 2)], times);
        ac_tensor *x = by_sine && by_cosine
                           ? before_quarter_turn(recording, by_sine->inputs[choice % 2])
                           : NULL;
        if (!x || (by_cosine->inputs[0] != x && by_cosine->inputs[1] != x))
            continue;
        return ac_replace_if_valid(recording, node, &ac_op_rotary_embedding,
                                   AC_TENSORS(x, by_cosine->inputs[by_cosine->inputs[0] == x],
                                              by_sine->inputs[!(choice % 2)]),
                                   &(ac_rotary_embedding_params){0}, &is_replaced);
    }
    return AC_OK;
}
