/* The functions that take their positions from a tensor. */
#include "ops/tensor/resize/resize.h"

static ac_status check_src(const ac_call *call)
{
    AC_TRY(ac_expect_type(call, AC_SAMPLE_SRC, AC_FLOAT_TYPES));
    return ac_expect_rank(call, AC_SAMPLE_SRC, 4);
}

static const ac_field crop_fields[] = {
    AC_INT_FIELD(ac_crop_resize_params, size, 1, AC_RESIZE_MAX_SIZE),
    AC_ENUM_FIELD(ac_crop_resize_params, mode, ac_resize_mode_names),
    AC_FLOAT_FIELD(ac_crop_resize_params, extrapolation_value),
    {0},
};

static ac_status infer_crop(ac_call *call)
{
    const ac_crop_resize_params *params = call->params;
    int64_t count = call->inputs[AC_SAMPLE_POSITIONS].info.shape[0];
    AC_TRY(check_src(call));
    AC_TRY(ac_expect_floats(call, AC_SAMPLE_POSITIONS, AC_LIST(count, 4)));
    AC_TRY(ac_expect_vector(call, AC_SAMPLE_IMAGES, AC_TYPE_S32, count));
    return ac_infer_resized(call, count, (int64_t[]){params->size[0], params->size[1]});
}

static const char *const paddings[] = {"zeros", "border", "reflection"};

static const ac_field grid_fields[] = {
    AC_ENUM_FIELD(ac_grid_sample_params, mode, ac_resize_mode_names),
    AC_ENUM_FIELD(ac_grid_sample_params, padding, paddings),
    AC_BOOL_FIELD(ac_grid_sample_params, align_corners),
    AC_END_OF_ALL_MEMBERS,
};

static ac_status infer_grid(ac_call *call)
{
    const int64_t *shape = call->inputs[AC_SAMPLE_POSITIONS].info.shape;
    int64_t batch = call->inputs[AC_SAMPLE_SRC].info.shape[0];
    AC_TRY(check_src(call));
    AC_TRY(ac_expect_floats(call, AC_SAMPLE_POSITIONS, AC_LIST(batch, shape[1], shape[2], 2)));
    return ac_infer_resized(call, batch, &shape[1]);
}

const ac_operator ac_op_crop_resize = {
    .name = "crop_resize",
    .inputs = "src boxes images",
    .outputs = "dst",
    .fields = crop_fields,
    .traits = AC_TRAIT_KEEPS_ORDER,
    .variant = AC_SAMPLE_BOXES,
    .infer = infer_crop,
    .implementations = AC_IMPLEMENTATIONS(&ac_sample_cpu, AC_OPENCL(&ac_sample_cl)),
};

ac_status ac_crop_resize_configure(ac_tensor *src, ac_tensor *boxes, ac_tensor *images,
                                   ac_tensor *dst, const ac_crop_resize_params *params,
                                   ac_function **function)
{
    return ac_configure(&ac_op_crop_resize, AC_TENSORS(src, boxes, images), AC_TENSORS(dst), params,
                        function);
}

const ac_operator ac_op_grid_sample = {
    .name = "grid_sample",
    .inputs = "src grid",
    .outputs = "dst",
    .fields = grid_fields,
    .traits = AC_TRAIT_KEEPS_ORDER,
    .variant = AC_SAMPLE_GRID,
    .infer = infer_grid,
    .implementations = AC_IMPLEMENTATIONS(&ac_sample_cpu, AC_OPENCL(&ac_sample_cl)),
};

ac_status ac_grid_sample_configure(ac_tensor *src, ac_tensor *grid, ac_tensor *dst,
                                   const ac_grid_sample_params *params, ac_function **function)
{
    return ac_configure(&ac_op_grid_sample, AC_TENSORS(src, grid), AC_TENSORS(dst), params,
                        function);
}

ac_operand ac_sample_as_nhwc(const ac_operand *tensor)
{
    ac_operand turned = *tensor;
    if (tensor->info.layout == AC_LAYOUT_NCHW)
        turned.info = ac_info_permuted(&tensor->info, (const int[]){0, 2, 3, 1});
    return turned;
}

ac_grid_sample_params ac_sample_rules(const ac_call *call, float *outside)
{
    *outside = 0;
    if (call->op->variant == AC_SAMPLE_GRID)
        return *(const ac_grid_sample_params *)call->params;
    const ac_crop_resize_params *params = call->params;
    *outside = params->extrapolation_value;
    return (ac_grid_sample_params){params->mode, AC_GRID_BORDER, .align_corners = true};
}
