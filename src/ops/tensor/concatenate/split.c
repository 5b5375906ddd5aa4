#include <arm_compute/functions/concatenate.h>

#include "ops/tensor/move.h"

enum { MAX_PARTS = 1 << 16 }; /* that a call by name creates */

static const ac_field split_fields[] = {
    AC_AXIS_FIELD(ac_split_params),
    AC_LIST_FIELD(ac_split_params, sizes),
    AC_INT_FIELD(ac_split_params, count, 0, MAX_PARTS),
    AC_END_OF_ALL_MEMBERS,
};

static const ac_field unstack_fields[] = {AC_AXIS_FIELD(ac_concatenate_params), {0}};

static int count_split(const ac_call *call)
{
    const ac_split_params *params = call->params;
    return params->sizes.count ? params->sizes.count : ac_or_one(params->count);
}

static ac_status infer_split(ac_call *call)
{
    const ac_split_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int axis, count = call->output_count;
    AC_TRY(ac_resolve_axis(src, params->axis, &axis));
    if ((params->sizes.count && params->sizes.count != count) ||
        (params->count && params->count != count))
        return AC_INVALID("there are %d parts, but the sizes are %s and the count is %d", count,
                          ac_describe_list(params->sizes).text, params->count);
    bool have_infos = true;
    for (int i = 0; i < count; i++)
        have_infos &= call->outputs[i].info.type != AC_TYPE_UNKNOWN;

    ac_list shape = ac_tensor_info_shape(src);
    int64_t left = src->shape[axis], share = left / count + (left % count != 0);
    for (int i = 0; i < count; i++) {
        int64_t size = params->sizes.count ? params->sizes.values[i]
                       : have_infos        ? call->outputs[i].info.shape[axis]
                                           : ac_min(share, left);
        if (size < 0 || size > left || (i == count - 1 && size != left))
            return AC_INVALID("part %d has size %" PRId64 ", where %" PRId64
                              " is left of axis %d of %s",
                              i, size, left, axis, ac_describe(src).text);
        left -= size;
        shape.values[axis] = size;
        AC_TRY(ac_infer_moved(call, i, 0, shape));
    }
    return AC_OK;
}

static bool view_split(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int cut = ac_axis_from_zero(((const ac_split_params *)call->params)->axis, src->rank);
    *offset = 0;
    for (int i = 0; i < output; i++)
        *offset += (size_t)call->outputs[i].info.shape[cut] * src->strides[cut];
    for (int axis = 0; axis < src->rank; axis++)
        strides[axis] = src->strides[axis];
    return ac_tensor_info_elements(&call->outputs[output].info) > 0;
}

/* With a wrong axis any count will do: `infer` then names the cause. */
static int count_unstack(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int cut = ac_axis_from_zero(((const ac_concatenate_params *)call->params)->axis, src->rank);
    return cut >= 0 && cut < src->rank ? (int)ac_clamp(src->shape[cut], 1, MAX_PARTS) : 1;
}

static ac_status infer_unstack(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int cut;
    AC_TRY(ac_resolve_axis(src, ((const ac_concatenate_params *)call->params)->axis, &cut));
    if (src->shape[cut] != call->output_count)
        return AC_INVALID("there are %d parts, but axis %d of %s has %" PRId64, call->output_count,
                          cut, ac_describe(src).text, src->shape[cut]);
    ac_list shape = {.count = src->rank - 1};
    for (int axis = 0; axis < shape.count; axis++)
        shape.values[axis] = src->shape[axis + (axis >= cut)];
    for (int i = 0; i < call->output_count; i++)
        AC_TRY(ac_infer_moved(call, i, 0, shape));
    return AC_OK;
}

static bool view_unstack(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int cut = ac_axis_from_zero(((const ac_concatenate_params *)call->params)->axis, src->rank);
    *offset = (size_t)output * src->strides[cut];
    for (int axis = 0; axis < src->rank - 1; axis++)
        strides[axis] = src->strides[axis + (axis >= cut)];
    return ac_tensor_info_elements(src) > 0;
}

const ac_operator ac_op_split = {
    .name = "split",
    .inputs = "src",
    .outputs = "part+",
    .fields = split_fields,
    .traits = AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16,
    .count_outputs = count_split,
    .infer = infer_split,
    .view = view_split,
    .implementations = ac_view_copies,
};

const ac_operator ac_op_unstack = {
    .name = "unstack",
    .inputs = "src",
    .outputs = "part+",
    .fields = unstack_fields,
    .traits = AC_TRAIT_FOLLOWS_F16,
    .count_outputs = count_unstack,
    .infer = infer_unstack,
    .view = view_unstack,
    .implementations = ac_view_copies,
};

ac_status ac_split_configure(ac_tensor *src, ac_tensor *const *parts, int count,
                             const ac_split_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_split, AC_TENSORS(src), (ac_tensors){count, parts}, params,
                        function);
}

ac_status ac_unstack_configure(ac_tensor *src, ac_tensor *const *parts, int count,
                               const ac_concatenate_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_unstack, AC_TENSORS(src), (ac_tensors){count, parts}, params,
                        function);
}
