/* Slicing, and reversing, which is a slice with steps of -1. */
#include <arm_compute/functions/rearrange.h>

#include "ops/tensor/move.h"

enum { SLICE, REVERSE };

static const ac_field slice_fields[] = {
    AC_LIST_FIELD(ac_slice_params, starts),
    AC_LIST_FIELD(ac_slice_params, ends),
    AC_LIST_FIELD(ac_slice_params, steps),
    AC_LIST_FIELD(ac_slice_params, axes),
    {0},
};

static const ac_field reverse_fields[] = {AC_LIST_FIELD(ac_reverse_params, axes), {0}};

typedef struct span {
    int64_t first, step, count;
} span;

/* Gives a list that was left out the values first, first + step and so on. */
static void default_to(ac_list *list, int count, int64_t first, int64_t step)
{
    if (list->count)
        return;
    list->count = count;
    for (int i = 0; i < count; i++)
        list->values[i] = first + i * step;
}

/* With axes and steps filled in. */
static ac_slice_params slice_of(const ac_call *call)
{
    ac_slice_params slice = {0};
    if (call->op->variant == REVERSE) {
        slice.axes = ((const ac_reverse_params *)call->params)->axes;
        default_to(&slice.axes, call->inputs[0].info.rank, 0, 1);
    } else {
        slice = *(const ac_slice_params *)call->params;
        default_to(&slice.axes,
                   (int)ac_max(ac_max(slice.starts.count, slice.ends.count), slice.steps.count), 0,
                   1);
    }
    default_to(&slice.steps, slice.axes.count, call->op->variant == REVERSE ? -1 : 1, 0);
    return slice;
}

static span span_of(const ac_slice_params *slice, int i, int64_t size)
{
    if (size == 0)
        return (span){0, 1, 0};
    int64_t step = ac_clamp(slice->steps.values[i], -size, size);
    bool forwards = step > 0;
    int64_t start = slice->starts.count ? slice->starts.values[i] : forwards ? 0 : -1;
    int64_t end = slice->ends.count ? slice->ends.values[i] : forwards ? size : INT64_MIN;
    start = ac_clamp(start < 0 ? start + size : start, 0, size - !forwards);
    end = ac_clamp(end < 0 ? end + size : end, -!forwards, size - !forwards);
    int64_t distance = forwards ? end - start : start - end;
    int64_t count = distance > 0 ? (distance - 1) / (forwards ? step : -step) + 1 : 0;
    return (span){start, count > 1 ? step : 1, count};
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_slice_params slice = slice_of(call);
    int count = slice.axes.count, axes[AC_MAX_RANK];
    if ((slice.starts.count && slice.starts.count != count) ||
        (slice.ends.count && slice.ends.count != count) || slice.steps.count != count)
        return AC_INVALID("starts %s, ends %s, steps %s and axes %s differ in length",
                          ac_describe_list(slice.starts).text, ac_describe_list(slice.ends).text,
                          ac_describe_list(slice.steps).text, ac_describe_list(slice.axes).text);
    AC_TRY(ac_resolve_axes(src, slice.axes, axes));
    ac_list shape = ac_tensor_info_shape(src);
    for (int i = 0; i < count; i++) {
        if (slice.steps.values[i] == 0)
            return AC_INVALID("steps are %s, but none may be 0",
                              ac_describe_list(slice.steps).text);
        shape.values[axes[i]] = span_of(&slice, i, src->shape[axes[i]]).count;
    }
    return ac_infer_moved(call, 0, 0, shape);
}

static bool view(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_slice_params slice = slice_of(call);
    bool forwards = call->op->variant == SLICE;
    *offset = 0;
    for (int axis = 0; axis < src->rank; axis++)
        strides[axis] = src->strides[axis];
    for (int i = 0; i < slice.axes.count; i++) {
        int axis = ac_axis_from_zero(slice.axes.values[i], src->rank);
        span taken = span_of(&slice, i, src->shape[axis]);
        *offset += (size_t)taken.first * strides[axis];
        strides[axis] *= (size_t)taken.step;
        forwards &= taken.step > 0;
    }
    return forwards && ac_tensor_info_elements(&call->outputs[output].info) > 0;
}

const ac_operator ac_op_slice = {
    .name = "slice",
    .inputs = "src",
    .outputs = "dst",
    .fields = slice_fields,
    .traits = AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

ac_status ac_slice_configure(ac_tensor *src, ac_tensor *dst, const ac_slice_params *params,
                             ac_function **function)
{
    return ac_configure(&ac_op_slice, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_reverse = {
    .name = "reverse",
    .inputs = "src",
    .outputs = "dst",
    .fields = reverse_fields,
    .traits = AC_TRAIT_KEEPS_ORDER,
    .variant = REVERSE,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

ac_status ac_reverse_configure(ac_tensor *src, ac_tensor *dst, const ac_reverse_params *params,
                               ac_function **function)
{
    return ac_configure(&ac_op_reverse, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
