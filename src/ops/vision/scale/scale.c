#include "ops/vision/scale/scale.h"

#include "core/border.h"
#include "core/names.h"

enum { LARGEST_SIDE = 1 << 24 };

static const char *const samplings[] = {"center", "top_left"};
static const char *const interpolations[] = {"bilinear", "nearest", "area"};

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_scale_params, height),
    AC_SIZE_FIELD(ac_scale_params, width),
    AC_ENUM_FIELD(ac_scale_params, sampling, samplings),
    AC_ENUM_FIELD(ac_scale_params, border, ac_border_names),
    AC_FLOAT_FIELD(ac_scale_params, border_value),
    AC_ENUM_FIELD(ac_scale_params, interpolation, interpolations),
    {0},
};

bool ac_scale_halves(const ac_call *call)
{
    const ac_scale_params *params = call->params;
    const int64_t *in = call->inputs[0].info.shape, *out = call->outputs[0].info.shape;
    return params->sampling == AC_SAMPLING_CENTER && in[0] == 2 * out[0] && in[1] == 2 * out[1];
}

/* Then an output pixel covers at most two input pixels on each axis. */
static bool never_shrinks(const ac_call *call)
{
    const int64_t *in = call->inputs[0].info.shape, *out = call->outputs[0].info.shape;
    return out[0] >= in[0] && out[1] >= in[1];
}

bool ac_scale_is_fixed_point(const ac_call *call)
{
    const ac_scale_params *params = call->params;
    return call->inputs[0].info.type == AC_TYPE_U8 &&
           (params->interpolation == AC_INTERPOLATION_BILINEAR ||
            (params->interpolation == AC_INTERPOLATION_AREA &&
             (ac_scale_halves(call) || never_shrinks(call))));
}

/* A bilinear position, in units of 1 / (2 out). One pixel is added, so that it is not negative. */
static int64_t shifted_position(const ac_call *call, int axis, int64_t position)
{
    const ac_scale_params *params = call->params;
    int64_t in = call->inputs[0].info.shape[axis], out = call->outputs[0].info.shape[axis];
    int64_t half = params->sampling == AC_SAMPLING_CENTER;
    return (2 * position + half) * in + (2 - half) * out;
}

ac_scale_tap ac_scale_tap_at(const ac_call *call, int axis, int64_t position)
{
    const ac_scale_params *params = call->params;
    int64_t in = call->inputs[0].info.shape[axis], out = call->outputs[0].info.shape[axis];
    int64_t fixed = (shifted_position(call, axis, position) * AC_SCALE_ONE + out) / (2 * out);
    if (params->interpolation == AC_INTERPOLATION_AREA && out >= in) {
        int64_t next = position * in / out + 1, share = ac_max((position + 1) * in - next * out, 0);
        fixed = next * AC_SCALE_ONE + (2 * share * AC_SCALE_ONE + in) / (2 * in);
    }
    return (ac_scale_tap){(int32_t)(fixed / AC_SCALE_ONE - 1), (int32_t)(fixed % AC_SCALE_ONE)};
}

int ac_scale_terms(const ac_call *call, int axis)
{
    const ac_scale_params *params = call->params;
    int64_t in = call->inputs[0].info.shape[axis], out = call->outputs[0].info.shape[axis];
    if (params->interpolation != AC_INTERPOLATION_AREA)
        return params->interpolation == AC_INTERPOLATION_NEAREST ? 1 : 2;
    int terms = 0;
    for (int64_t position = 0; position < out; position++)
        terms = (int)ac_max(terms, ac_divide_up((position + 1) * in, out) - position * in / out);
    return terms;
}

ac_scale_term ac_scale_term_at(const ac_call *call, int axis, int64_t position, int term)
{
    const ac_scale_params *params = call->params;
    int64_t in = call->inputs[0].info.shape[axis], out = call->outputs[0].info.shape[axis];
    if (params->interpolation == AC_INTERPOLATION_NEAREST)
        return (ac_scale_term){(int32_t)ac_nearest_index(position, in, out, params->sampling), 1};

    int64_t index, share, whole;
    if (params->interpolation == AC_INTERPOLATION_AREA) {
        index = position * in / out + term;
        share = ac_min((index + 1) * out, (position + 1) * in) - ac_max(index * out, position * in);
        whole = in;
    } else {
        int64_t shifted = shifted_position(call, axis, position);
        whole = 2 * out;
        index = shifted / whole - 1 + term;
        share = term ? shifted % whole : whole - shifted % whole;
    }
    return (ac_scale_term){(int32_t)ac_border_index(params->border, index, in),
                           (float)((double)ac_max(share, 0) / (double)whole)};
}

float ac_scale_constant(const ac_call *call)
{
    const ac_scale_params *params = call->params;
    char stored[sizeof(float)];
    ac_scalar_store(call->inputs[0].info.type, stored, params->border_value);
    return (float)ac_scalar_load(call->inputs[0].info.type, stored);
}

static ac_status infer(ac_call *call)
{
    const ac_scale_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_tensor_info *dst = &call->outputs[0].info;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8) | AC_TYPES(S16) | AC_TYPES(F32), 4));
    if (dst->rank != 2 && (!params->height || !params->width))
        return AC_INVALID("height and width are needed, unless dst is an image of that size");
    if (params->interpolation == AC_INTERPOLATION_AREA && params->sampling != AC_SAMPLING_CENTER)
        return AC_INVALID("area interpolation takes center sampling, not top_left");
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
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_scale_bilinear_cpu, &ac_scale_nearest_cpu, &ac_scale_weighted_cpu,
                           AC_OPENCL(&ac_scale_bilinear_cl), AC_OPENCL(&ac_scale_weighted_cl)),
};

ac_status ac_scale_configure(ac_tensor *src, ac_tensor *dst, const ac_scale_params *params,
                             ac_function **function)
{
    return ac_configure(&ac_op_scale, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
