/* Has layers write their outputs where a concatenation of channels would copy them. */
#include <arm_compute/functions/concatenate.h>

#include "core/quantization.h"
#include "graph/passes/rewrite.h"

static int channel_axis(const ac_tensor_info *info)
{
    return info->layout == AC_LAYOUT_NCHW ? 1 : 3;
}

static int64_t channels_of(const ac_tensor *tensor)
{
    return tensor->info.shape[channel_axis(&tensor->info)];
}

static bool joins_channels(const ac_recording *recording, const ac_node *node)
{
    if (!node || node->op != &ac_op_concatenate)
        return false;
    const ac_value *whole = ac_value_in(recording, node->outputs[0]);
    const ac_tensor_info *info = &node->outputs[0]->info;
    int axis = ((const ac_concatenate_params *)node->params)->axis;
    bool joins = whole && !whole->is_kept && info->rank == 4 && (axis & 3) == channel_axis(info);
    for (int i = 0; joins && i < node->input_count; i++) {
        const ac_tensor_info *part = &node->inputs[i]->info;
        joins = ac_tensor_info_elements(part) > 0 && part->layout == info->layout &&
                part->type == info->type && ac_same_quantization(part, info);
    }
    return joins;
}

/* Other functions are slower, or need a copy, when there are gaps between their output's pixels. */
static bool can_move(const ac_recording *recording, const ac_node *node, int input)
{
    for (int i = 0; i < node->input_count; i++)
        if (i != input && node->inputs[i] == node->inputs[input])
            return false;
    const ac_value *part = ac_value_in(recording, node->inputs[input]);
    if (!part || part->is_kept || part->is_placed || !part->producer)
        return false;
    if (part->producer->op->traits & AC_TRAIT_CHANNELS_LAST)
        return part->producer->inputs[0]->info.layout == part->tensor->info.layout;
    return joins_channels(recording, part->producer);
}

static ac_status lay_out(ac_value *value, int64_t channels)
{
    ac_tensor_info info = value->whole ? value->whole->info : ac_info_like(&value->tensor->info);
    if (!value->whole) {
        if (info.layout == AC_LAYOUT_NCHW)
            info = ac_info_in_order(&info, (const int[]){0, 2, 3, 1});
        return ac_tensor_renew(value->tensor, &info);
    }
    int axis = channel_axis(&info);
    info.shape[axis] = channels;
    ac_tensor *view;
    AC_TRY(ac_tensor_alias(value->whole, &info, (size_t)value->first_channel * info.strides[axis],
                           &view));
    ac_tensor_exchange(value->tensor, view);
    ac_tensor_destroy(view);
    return AC_OK;
}

ac_status ac_place_again(ac_value *value)
{
    return lay_out(value, channels_of(value->tensor));
}

/* Makes a value a view of some channels of another tensor, or without one lays it out itself. */
static ac_status place(ac_recording *recording, ac_value *value, ac_tensor *within, int64_t first,
                       int64_t channels)
{
    value->is_placed = true;
    value->whole = within;
    value->first_channel = first;
    AC_TRY(ac_context_push(recording->context, &recording->placed, value));
    return lay_out(value, channels);
}

ac_status ac_lay_out_channels_last(ac_recording *recording, ac_value *value)
{
    return place(recording, value, NULL, 0, 0);
}

/* As in a DenseNet, where each concatenation is the start of the next. */
static bool parts_are_neighbours(const ac_recording *recording, const ac_node *node)
{
    size_t offset = node->inputs[0]->offset;
    for (int i = 0; i < node->input_count; i++) {
        const ac_tensor *part = node->inputs[i];
        const ac_value *value = ac_value_in(recording, part);
        if (!value || !value->is_placed || part->storage != node->inputs[0]->storage ||
            part->offset != offset)
            return false;
        offset += (size_t)channels_of(part) * ac_tensor_info_element_size(&part->info);
    }
    return true;
}

/* Leaves the node to copy only the parts from `begin` up to `end`, which start at channel `first`.
 */
static ac_status keep_for_rest(ac_recording *recording, ac_node *node, int begin, int end,
                               int64_t first)
{
    int64_t channels = 0;
    for (int i = begin; i < end; i++)
        channels += channels_of(node->inputs[i]);
    ac_tensor *rest;
    AC_TRY(ac_recording_add_value(recording, node->name, NULL, &rest));
    AC_TRY(place(recording, ac_value_in(recording, rest), node->outputs[0], first, channels));
    ac_node model = *node;
    model.inputs += begin;
    model.input_count = end - begin;
    model.outputs = &rest;
    return ac_recording_replace(recording, &model, node);
}

static ac_status place_parts(ac_recording *recording, ac_node *node)
{
    ac_value *whole = ac_value_in(recording, node->outputs[0]);
    if (!whole->is_placed && parts_are_neighbours(recording, node)) {
        AC_TRY(place(recording, whole, node->inputs[0], 0, channels_of(whole->tensor)));
        ac_recording_remove(recording, node);
        return AC_OK;
    }

    int begin = 0, end = node->input_count;
    while (begin < end && can_move(recording, node, begin))
        begin++;
    while (begin < end && can_move(recording, node, end - 1))
        end--;
    if (end - begin == node->input_count)
        return AC_OK;
    if (!whole->is_placed)
        AC_TRY(ac_lay_out_channels_last(recording, whole));
    int64_t channel = 0, first_of_rest = 0;
    for (int i = 0; i < node->input_count; channel += channels_of(node->inputs[i++])) {
        first_of_rest = i == begin ? channel : first_of_rest;
        if (i < begin || i >= end)
            AC_TRY(place(recording, ac_value_in(recording, node->inputs[i]), whole->tensor, channel,
                         channels_of(node->inputs[i])));
    }
    if (begin < end)
        return keep_for_rest(recording, node, begin, end, first_of_rest);
    ac_recording_remove(recording, node);
    return AC_OK;
}

/* Going backwards places a concatenation within a later one before its own parts. */
ac_status ac_place_parts(ac_recording *recording)
{
    AC_FOR_EACH_NODE_BACKWARDS (node, recording)
        if (joins_channels(recording, node))
            AC_TRY(place_parts(recording, node));
    return AC_OK;
}
