#include "ops/tensor/resize/quantized_resize.h"

#include <math.h>

const char *const ac_resize_mode_names[] = {"nearest", "linear", "cubic"};

static const char *const transformations[] = {
    "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
    "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize",
};
static const char *const roundings[] = {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"};

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_resize_params, size),
    AC_FLOAT_FIELD(ac_resize_params, scale),
    AC_ENUM_FIELD(ac_resize_params, mode, ac_resize_mode_names),
    AC_ENUM_FIELD(ac_resize_params, coordinates, transformations),
    AC_ENUM_FIELD(ac_resize_params, rounding, roundings),
    AC_FLOAT_FIELD(ac_resize_params, cubic_coefficient),
    AC_BOOL_FIELD(ac_resize_params, zero_coefficient),
    AC_BOOL_FIELD(ac_resize_params, exclude_outside),
    AC_BOOL_FIELD(ac_resize_params, antialias),
    AC_FLOAT_FIELD(ac_resize_params, region),
    AC_FLOAT_FIELD(ac_resize_params, extrapolation_value),
    AC_END_OF_ALL_MEMBERS,
};

ac_status ac_infer_resized(ac_call *call, int64_t batch, const int64_t *size)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_nhwc in = ac_nhwc_of(src);
    for (int axis = 0; axis < 2; axis++)
        if (ac_max(in.size[axis], size[axis]) > AC_RESIZE_MAX_SIZE ||
            (!in.size[axis] && size[axis]))
            return AC_INVALID("%" PRId64 "x%" PRId64 " pixels cannot become %" PRId64 "x%" PRId64,
                              in.size[0], in.size[1], size[0], size[1]);
    ac_nhwc out = {batch, {size[0], size[1]}, in.channels};
    return ac_infer_layer_output(call, ac_info_from_nhwc(src, out), AC_ASYMMETRIC8_TYPES);
}

/* A -0 counts as given, which is how a model asks for the corner pixel alone. */
static bool has_region(const ac_resize_params *params)
{
    bool has = false;
    for (int i = 0; i < AC_COUNT(params->region); i++)
        has |= params->region[i] != 0 || signbit(params->region[i]);
    return has;
}

static ac_status infer(ac_call *call)
{
    const ac_resize_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES | AC_ASYMMETRIC8_TYPES));
    AC_TRY(ac_expect_rank(call, 0, 4));
    ac_nhwc in = ac_nhwc_of(&call->inputs[0].info), out = ac_nhwc_of(dst);
    for (int axis = 0; axis < 2; axis++) {
        float scale = params->scale[axis], size = (float)params->size[axis];
        float scaled = scale * (float)in.size[axis];
        if (scale < 0 || !(scaled <= (float)AC_MAX_PARAMETER))
            return AC_INVALID("a scale of %g does not suit %" PRId64 " pixels", scale,
                              in.size[axis]);
        if (size > 0 && scale > 0 && !(scaled >= size / 2 && scaled <= size + 1))
            return AC_INVALID("a scale of %g makes %g pixels, far from the size of %g", scale,
                              scaled, size);
        if (size == 0 && scale == 0 && dst->rank != 4)
            return AC_INVALID("it needs a size, a scale, or a dst of rank 4 that has an info");
        if (size > 0 || scale > 0)
            out.size[axis] = size > 0 ? params->size[axis] : (int64_t)scaled;
    }
    if (params->coordinates == AC_RESIZE_TF_CROP_AND_RESIZE && !has_region(params))
        return AC_INVALID("tf_crop_and_resize needs a region; all of src is 0,0,1,1");
    if (params->antialias && params->mode == AC_RESIZE_NEAREST)
        return AC_INVALID("antialias needs the linear or the cubic mode, not nearest");
    return ac_infer_resized(call, in.batch, out.size);
}

const ac_operator ac_op_resize = {
    .name = "resize",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_resize_planes_cpu, &ac_resize_pixels_cpu, &ac_quantized_resize_cpu,
                           AC_OPENCL(&ac_resize_cl), AC_OPENCL(&ac_quantized_resize_cl)),
};

ac_status ac_resize_configure(ac_tensor *src, ac_tensor *dst, const ac_resize_params *params,
                              ac_function **function)
{
    return ac_configure(&ac_op_resize, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
