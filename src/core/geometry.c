#include "core/geometry.h"

#include "base/common.h"

#include <string.h>

ac_tensor_info ac_info_resolved(const ac_tensor_info *info)
{
    ac_tensor_info resolved = *info;
    resolved.channels = (int)ac_max(info->channels, 1);
    for (int axis = AC_MAX_RANK - 1; axis >= 0; axis--) {
        if (axis >= info->rank)
            resolved.strides[axis] = resolved.shape[axis] = 0;
        else if (!resolved.strides[axis])
            resolved.strides[axis] = ac_tensor_info_stride(&resolved, axis);
    }
    return resolved;
}

ac_tensor_info ac_info_like(const ac_tensor_info *info)
{
    ac_tensor_info like = *info;
    like.padding = (ac_padding){0};
    memset(like.strides, 0, sizeof like.strides);
    memset(&like.parent, 0, sizeof like.parent);
    return like;
}

ac_tensor_info ac_info_reshaped(const ac_tensor_info *info, ac_list shape)
{
    ac_tensor_info reshaped = ac_array_info(info->type, shape);
    reshaped.channels = info->channels;
    reshaped.format = shape.count == info->rank ? info->format : AC_FORMAT_UNKNOWN;
    reshaped.layout = info->layout;
    reshaped.quantization = info->quantization;
    return reshaped;
}

ac_tensor_info ac_info_retyped(const ac_tensor_info *info, ac_data_type type)
{
    ac_tensor_info retyped = ac_info_like(info);
    if (type != info->type) {
        retyped.type = type;
        retyped.quantization = (ac_quantization){0};
        retyped.format = info->format ? ac_plain_format(type, info->channels) : AC_FORMAT_UNKNOWN;
    }
    return retyped;
}

ac_format ac_plain_format(ac_data_type type, int channels)
{
    for (ac_format format = AC_FORMAT_U8; format <= AC_FORMAT_RGBA8888; format++) {
        ac_tensor_info image = ac_image_info(format, 1, 1);
        if (image.type == type && image.channels == ac_max(channels, 1))
            return format;
    }
    return AC_FORMAT_UNKNOWN;
}

ac_tensor_info ac_info_permuted(const ac_tensor_info *info, const int *order)
{
    ac_tensor_info permuted = ac_info_like(info);
    permuted.undefined_margin = (ac_padding){0};
    for (int axis = 0; axis < info->rank; axis++) {
        permuted.shape[axis] = info->shape[order[axis]];
        permuted.strides[axis] = info->strides[order[axis]];
        if (info->quantization.scales && order[axis] == info->quantization.axis)
            permuted.quantization.axis = axis;
    }
    return permuted;
}

void ac_info_axis_order(const ac_tensor_info *info, int *order)
{
    for (int axis = 0; axis < info->rank; axis++) {
        /* An axis of size 1 has the stride of the one around it, and so goes inside that one. */
        int place = axis;
        for (; place > 0; place--) {
            size_t before = info->strides[order[place - 1]], own = info->strides[axis];
            bool before_is_inner = info->shape[order[place - 1]] == 1 && info->shape[axis] > 1;
            if (before > own || (before == own && !before_is_inner))
                break;
            order[place] = order[place - 1];
        }
        order[place] = axis;
    }
}

ac_tensor_info ac_info_in_order(const ac_tensor_info *info, const int *order)
{
    ac_tensor_info ordered = ac_info_like(info);
    size_t stride = ac_tensor_info_element_size(info);
    for (int place = info->rank - 1; place >= 0; place--) {
        ordered.strides[order[place]] = stride;
        stride *= (size_t)ac_max(info->shape[order[place]], 1);
    }
    return ac_info_resolved(&ordered);
}

void ac_info_set_parent(ac_tensor_info *view, const ac_tensor_info *parent, size_t offset)
{
    view->parent.total_size = ac_tensor_info_total_size(parent);
    view->parent.first_element_offset = ac_tensor_info_first_element_offset(parent) + offset;
    view->parent.dimensions =
        parent->parent.dimensions ? parent->parent.dimensions : ac_tensor_info_dimensions(parent);
}

bool ac_same_shape(const ac_tensor_info *a, const ac_tensor_info *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

bool ac_same_elements(const ac_tensor_info *a, const ac_tensor_info *b)
{
    return ac_same_shape(a, b) && a->type == b->type &&
           ac_max(a->channels, 1) == ac_max(b->channels, 1);
}

bool ac_same_strides(const ac_tensor_info *a, const ac_tensor_info *b)
{
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return true;
}

int64_t ac_info_extent(const ac_tensor_info *info, int first, int end)
{
    int64_t extent = 1;
    for (int axis = first; axis < end; axis++)
        extent *= info->shape[axis];
    return extent;
}

bool ac_info_merge_axes(const ac_tensor_info *info, int first, int end, size_t *stride)
{
    size_t merged = 1;
    *stride = ac_tensor_info_element_size(info) * (size_t)ac_info_extent(info, end, info->rank);
    for (int axis = end - 1; axis >= first; axis--) {
        if (info->shape[axis] <= 1)
            continue;
        if (merged == 1)
            *stride = info->strides[axis];
        else if (info->strides[axis] != *stride * merged)
            return false;
        merged *= (size_t)info->shape[axis];
    }
    return true;
}

/* The span that is left when addresses are taken modulo `period`; 0 leaves all of it. */
static size_t span_within(const ac_tensor_info *info, size_t period)
{
    size_t span = ac_tensor_info_element_size(info);
    for (int axis = 0; axis < info->rank; axis++) {
        size_t stride = ac_tensor_info_stride(info, axis);
        if (period == 0 || stride % period != 0)
            span += (size_t)(info->shape[axis] - 1) * stride;
    }
    return span;
}

size_t ac_info_span(const ac_tensor_info *info)
{
    return ac_tensor_info_elements(info) ? span_within(info, 0) : 0;
}

bool ac_infos_overlap(const ac_tensor_info *a, uintptr_t a_start, const ac_tensor_info *b,
                      uintptr_t b_start)
{
    size_t a_span = ac_info_span(a), b_span = ac_info_span(b);
    if (!a_span || !b_span || a_start + a_span <= b_start || b_start + b_span <= a_start)
        return false;

    /* Boxes side by side interleave, but keep to their own part of each row or plane. */
    for (int axis = 0; axis < a->rank; axis++) {
        size_t period = a->strides[axis];
        size_t gap = (b_start % period + period - a_start % period) % period;
        if (span_within(a, period) <= gap && gap + span_within(b, period) <= period)
            return false;
    }
    return true;
}
