#include "ops/vision/scale/scale.h"

#include "core/names.h"

enum { LARGEST_SIDE = 1 << 24 };

static const char *const samplings[] = {"center", "top_left"};

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_scale_params, height),
    AC_SIZE_FIELD(ac_scale_params, width),
    AC_ENUM_FIELD(ac_scale_params, sampling, samplings),
    AC_ENUM_FIELD(ac_scale_params, border, ac_border_names),
    AC_FLOAT_FIELD(ac_scale_params, border_value),
    {0},
};

ac_scale_tap ac_scale_tap_at(const ac_call *call, int axis, int64_t position)
{
    const ac_scale_params *params = call->params;
    int64_t in = call->inputs[0].info.shape[axis], out = call->outputs[0].info.shape[axis];
    int64_t half = params->sampling == AC_SAMPLING_CENTER;
    /* One pixel is added, so that the division never sees a negative number. */
    int64_t halves = (2 * position + half) * in + (2 - half) * out;
    int64_t fixed = (halves * AC_SCALE_ONE + out) / (2 * out);
    return (ac_scale_tap){(int32_t)(fixed / AC_SCALE_ONE - 1), (int32_t)(fixed % AC_SCALE_ONE)};
}

static ac_status infer(ac_call *call)
{
    const ac_scale_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_tensor_info *dst = &call->outputs[0].info;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 4));
    if (dst->rank != 2 && (!params->height || !params->width))
        return AC_INVALID("height and width are needed, unless dst is an image of that size");
    *dst = ac_info_reshaped(src, AC_LIST(params->height ? params->height : dst->shape[0],
                                         params->width ? params->width : dst->shape[1]));
    for (int axis = 0; axis < 2; axis++)
        if (src->shape[axis] < 1 || ac_max(src->shape[axis], dst->shape[axis]) > LARGEST_SIDE)
            return AC_INVALID("%s cannot be scaled to %s: a side has 1 to %d pixels",
                              ac_describe(src).text, ac_describe_shape(dst).text, LARGEST_SIDE);
    return AC_OK;
}

const ac_operator ac_op_scale = {
    .name = "scale",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_scale_params),
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_scale_cpu, AC_OPENCL(&ac_scale_cl)),
};

ac_status ac_scale_configure(ac_tensor *src, ac_tensor *dst, const ac_scale_params *params,
                             ac_function **function)
{
    return ac_configure(&ac_op_scale, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
