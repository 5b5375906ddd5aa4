#include "ops/detection/boxes/boxes.h"

#include <math.h>

enum { BOXES, DELTAS };

const char *const ac_box_edges_names[] = {"default", "continuous", "uncorrected", "inclusive"};

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_bounding_box_transform_params, image_size),
    AC_FLOAT_FIELD(ac_bounding_box_transform_params, scale),
    AC_BOOL_FIELD(ac_bounding_box_transform_params, restore_scale),
    AC_FLOAT_FIELD(ac_bounding_box_transform_params, weights),
    AC_FLOAT_FIELD(ac_bounding_box_transform_params, max_growth),
    AC_ENUM_FIELD(ac_bounding_box_transform_params, edges, ac_box_edges_names),
    AC_END_OF_ALL_MEMBERS,
};

ac_status ac_expect_no_negatives(const char *name, const float *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] < 0)
            return AC_INVALID("%s has %g, but must not be negative", name, values[i]);
    return AC_OK;
}

ac_box_transform ac_box_transform_of(const ac_bounding_box_transform_params *params)
{
    float scale = ac_float_or(params->scale, 1);
    bool in_pixels = ac_max(params->image_size[0], params->image_size[1]) > 1;
    ac_box_edges edges = ac_box_edges_for(params->edges, in_pixels);
    ac_box_transform result = {
        .before = 1 / scale,
        .after = params->restore_scale ? scale : 1,
        .margin = ac_box_margin(edges),
        .correction = edges == AC_BOX_INCLUSIVE,
        .max_growth = ac_float_or(params->max_growth, logf(1000.0f / 16)),
    };
    for (int i = 0; i < 4; i++)
        result.factors[i] = 1 / ac_float_or(params->weights[i], 1);
    for (int axis = 0; axis < 2; axis++) {
        float pixels = (float)params->image_size[1 - axis];
        result.low[axis] = pixels > 0 ? 0 : -INFINITY;
        result.high[axis] = pixels > 0 ? roundf(pixels / scale) - result.margin : INFINITY;
    }
    return result;
}

static ac_status infer(ac_call *call)
{
    const ac_bounding_box_transform_params *params = call->params;
    const ac_tensor_info *boxes = &call->inputs[BOXES].info, *deltas = &call->inputs[DELTAS].info;
    AC_TRY(ac_expect_type(call, BOXES, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_type(call, DELTAS, AC_FLOAT_TYPES));
    if (boxes->rank != 2 || deltas->rank != 2 || boxes->shape[0] != deltas->shape[0] ||
        (boxes->shape[1] != 4 && boxes->shape[1] != 5) || deltas->shape[1] % 4)
        return AC_INVALID(
            "boxes is %s and deltas %s, but they must be [n,4 or 5] and [n,4 x classes]",
            ac_describe(boxes).text, ac_describe(deltas).text);
    AC_TRY(ac_expect_no_negatives("scale", &params->scale, 1));
    call->outputs[0].info = ac_info_retyped(deltas, boxes->type);
    return AC_OK;
}

const ac_operator ac_op_bounding_box_transform = {
    .name = "bounding_box_transform",
    .inputs = "boxes deltas",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_box_transform_cpu, AC_OPENCL(&ac_box_transform_cl)),
};

ac_status ac_bounding_box_transform_configure(ac_tensor *boxes, ac_tensor *deltas, ac_tensor *dst,
                                              const ac_bounding_box_transform_params *params,
                                              ac_function **function)
{
    return ac_configure(&ac_op_bounding_box_transform, AC_TENSORS(boxes, deltas), AC_TENSORS(dst),
                        params, function);
}
