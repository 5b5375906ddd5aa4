#include "ops/vision/pyramid/pyramid.h"

#include "core/names.h"

enum { LARGEST_SIDE = 1 << 22, DEFAULT_LEVELS = 4, RADIUS = 2 };

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_pyramid_params, border, ac_border_names),
    AC_INT_FIELD(ac_pyramid_params, border_value, 0, UINT8_MAX),
    AC_INT_FIELD(ac_pyramid_params, levels, 0, AC_MAX_PYRAMID_LEVELS),
    {0},
};

/* The pyramid on input 0. */
static ac_status describe_pyramid(const ac_call *call, int levels, ac_data_type type,
                                  ac_pyramid_info *pyramid)
{
    const ac_tensor_info *base = &call->inputs[0].info;
    if (ac_max(base->shape[0], base->shape[1]) > LARGEST_SIDE)
        return AC_INVALID("%s has a side of over %d pixels", ac_describe(base).text, LARGEST_SIDE);
    *pyramid = (ac_pyramid_info){
        .levels = levels,
        .scale = call->op->variant == AC_GAUSSIAN_ORB ? AC_PYRAMID_SCALE_ORB : 0,
        .base = ac_image_info(ac_plain_format(type, 1), base->shape[0], base->shape[1]),
    };
    return ac_pyramid_info_validate(pyramid);
}

/* How many of an axis's pixels are taken from before `limit`. */
static int taken_before(int64_t limit, int64_t in, int64_t out)
{
    return (int)ac_clamp(ac_divide_up(2 * limit * out - in, 2 * in), 0, out);
}

static ac_padding reduced_margin(const ac_tensor_info *fine, const int64_t *out, ac_border border)
{
    ac_padding blurred =
        ac_filtered_info(fine, fine->type, border, RADIUS, RADIUS).undefined_margin;
    const int64_t *in = fine->shape;
    return (ac_padding){
        .top = taken_before(blurred.top, in[0], out[0]),
        .left = taken_before(blurred.left, in[1], out[1]),
        .bottom = (int)out[0] - taken_before(in[0] - blurred.bottom, in[0], out[0]),
        .right = (int)out[1] - taken_before(in[1] - blurred.right, in[1], out[1]),
    };
}

static ac_status infer_levels(ac_call *call)
{
    const ac_pyramid_params *params = call->params;
    bool is_gaussian = call->op->variant != AC_LAPLACIAN;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 1));
    if (params->levels && params->levels != call->output_count)
        return AC_INVALID("levels is %d, but the pyramid has %d", params->levels,
                          call->output_count);
    ac_pyramid_info pyramid;
    AC_TRY(describe_pyramid(call, call->output_count, is_gaussian ? AC_TYPE_U8 : AC_TYPE_S16,
                            &pyramid));
    for (int level = 0; level < pyramid.levels; level++) {
        ac_tensor_info *info = &call->outputs[level].info;
        *info = ac_pyramid_info_level(&pyramid, level);
        if (is_gaussian)
            info->undefined_margin =
                level ? reduced_margin(&call->outputs[level - 1].info, info->shape, params->border)
                      : call->inputs[0].info.undefined_margin;
    }
    return AC_OK;
}

static int count_levels(const ac_call *call)
{
    const ac_pyramid_params *params = call->params;
    return params->levels ? params->levels : DEFAULT_LEVELS;
}

static ac_status infer_image(ac_call *call)
{
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(S16), 1));
    ac_pyramid_info pyramid;
    AC_TRY(describe_pyramid(call, call->input_count, AC_TYPE_S16, &pyramid));
    for (int level = 1; level < pyramid.levels; level++) {
        ac_tensor_info expected = ac_pyramid_info_level(&pyramid, level);
        AC_TRY(ac_expect_like(call, level, &expected));
    }
    call->outputs[0].info = ac_info_retyped(&pyramid.base, AC_TYPE_U8);
    return AC_OK;
}

static const ac_implementation *const implementations[] = {&ac_pyramid_cpu,
                                                           AC_OPENCL(&ac_pyramid_cl), NULL};

#define PYRAMID(function, which, its_traits)                                                       \
    const ac_operator ac_op_##function = {                                                         \
        .name = #function,                                                                         \
        .inputs = "src",                                                                           \
        .outputs = "level+",                                                                       \
        .fields = fields,                                                                          \
        .traits = its_traits,                                                                      \
        .variant = which,                                                                          \
        .infer = infer_levels,                                                                     \
        .count_outputs = count_levels,                                                             \
        .implementations = implementations,                                                        \
    }

PYRAMID(gaussian_pyramid_half, AC_GAUSSIAN_HALF, AC_TRAIT_IN_PLACE);
PYRAMID(gaussian_pyramid_orb, AC_GAUSSIAN_ORB, AC_TRAIT_IN_PLACE);
PYRAMID(laplacian_pyramid, AC_LAPLACIAN, 0);

const ac_operator ac_op_laplacian_reconstruct = {
    .name = "laplacian_reconstruct",
    .inputs = "level+",
    .outputs = "dst",
    .variant = AC_RECONSTRUCT,
    .infer = infer_image,
    .implementations = implementations,
};

ac_status ac_append_levels(const char *function, const ac_pyramid *pyramid, ac_tensor **tensors,
                           int *count)
{
    if (!pyramid)
        return AC_INVALID("%s: a pyramid is missing", function);
    for (int level = 0; level < ac_pyramid_get_info(pyramid)->levels; level++)
        tensors[(*count)++] = ac_pyramid_level(pyramid, level);
    return AC_OK;
}

static ac_status configure(const ac_operator *op, ac_tensor *src, const ac_pyramid *pyramid,
                           const ac_pyramid_params *params, ac_function **function)
{
    ac_tensor *levels[AC_MAX_PYRAMID_LEVELS];
    int count = 0;
    AC_TRY(ac_append_levels(op->name, pyramid, levels, &count));
    return ac_configure(op, AC_TENSORS(src), (ac_tensors){count, levels}, params, function);
}

ac_status ac_gaussian_pyramid_half_configure(ac_tensor *src, ac_pyramid *pyramid,
                                             const ac_pyramid_params *params,
                                             ac_function **function)
{
    return configure(&ac_op_gaussian_pyramid_half, src, pyramid, params, function);
}

ac_status ac_gaussian_pyramid_orb_configure(ac_tensor *src, ac_pyramid *pyramid,
                                            const ac_pyramid_params *params, ac_function **function)
{
    return configure(&ac_op_gaussian_pyramid_orb, src, pyramid, params, function);
}

ac_status ac_laplacian_pyramid_configure(ac_tensor *src, ac_pyramid *pyramid,
                                         const ac_pyramid_params *params, ac_function **function)
{
    return configure(&ac_op_laplacian_pyramid, src, pyramid, params, function);
}

ac_status ac_laplacian_reconstruct_configure(ac_pyramid *pyramid, ac_tensor *dst,
                                             ac_function **function)
{
    const ac_operator *op = &ac_op_laplacian_reconstruct;
    ac_tensor *levels[AC_MAX_PYRAMID_LEVELS];
    int count = 0;
    AC_TRY(ac_append_levels(op->name, pyramid, levels, &count));
    return ac_configure(op, (ac_tensors){count, levels}, AC_TENSORS(dst), NULL, function);
}
