#include "ops/detection/roi/roi.h"

#include "ops/neural/window.h"

static const char *const kinds[] = {"average", "max"};
static const char *const coordinates[] = {"half_pixel", "output_half_pixel"};

/* Pooling has a tail of these. */
static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_roi_params, kind, kinds),
    AC_ENUM_FIELD(ac_roi_params, coordinates, coordinates),
    AC_INT_FIELD(ac_roi_params, sampling_ratio, 0, 1024),

    AC_INT_FIELD(ac_roi_params, size, 0, AC_ROI_FARTHEST),
    AC_FLOAT_FIELD(ac_roi_params, spatial_scale),
    AC_END_OF_ALL_MEMBERS,
};
enum { ALIGN_FIELDS = 0, POOLING_FIELDS = 3 };

static ac_status check_regions(const ac_call *call)
{
    const ac_tensor_info *rois = &call->inputs[AC_ROI_ROIS].info;
    const ac_operand *images = &call->inputs[AC_ROI_IMAGES];
    AC_TRY(ac_expect_type(call, AC_ROI_ROIS, AC_FLOAT_TYPES));
    if (rois->rank != 2 || (rois->shape[1] != 4 && (rois->shape[1] != 5 || images->present)))
        return AC_INVALID("rois is %s, but must be [regions,4], or [regions,5] without images",
                          ac_describe(rois).text);
    AC_TRY(ac_expect_type(call, AC_ROI_IMAGES, AC_TYPES(S32) | AC_TYPES(S64)));
    AC_TRY(ac_expect_vector(call, AC_ROI_IMAGES, images->info.type, rois->shape[0]));
    return ac_expect_vector(call, AC_ROI_COUNT, AC_TYPE_S32, 2);
}

static ac_status infer(ac_call *call)
{
    const ac_roi_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_ROI_SRC].info;
    AC_TRY(ac_expect_type(call, AC_ROI_SRC, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, AC_ROI_SRC, 4));
    AC_TRY(check_regions(call));
    if (params->spatial_scale < 0)
        return AC_INVALID("spatial_scale is %g, but must not be negative", params->spatial_scale);
    ac_nhwc sizes = ac_nhwc_of(src);
    sizes.batch = call->inputs[AC_ROI_ROIS].info.shape[0];
    for (int axis = 0; axis < 2; axis++) {
        if (sizes.size[axis] < 1 || sizes.size[axis] > AC_ROI_FARTHEST / 2)
            return AC_INVALID("src is %s, but a side has 1 to %d pixels", ac_describe(src).text,
                              AC_ROI_FARTHEST / 2);
        sizes.size[axis] = ac_or_one(params->size[axis]);
    }
    call->outputs[0].info = ac_info_from_nhwc(src, sizes);
    return AC_OK;
}

#define ROI(function, WHICH)                                                                       \
    const ac_operator ac_op_##function = {                                                         \
        .name = #function,                                                                         \
        .inputs = "src rois images? count?",                                                       \
        .outputs = "dst",                                                                          \
        .fields = fields + WHICH##_FIELDS,                                                         \
        .traits = AC_TRAIT_CHANNELS_LAST,                                                          \
        .variant = AC_ROI_##WHICH,                                                                 \
        .infer = infer,                                                                            \
        .implementations = AC_IMPLEMENTATIONS(&ac_roi_cpu, AC_OPENCL(&ac_roi_cl)),                 \
    }

ROI(roi_align, ALIGN);
ROI(roi_pooling, POOLING);

ac_status ac_roi_align_configure(ac_tensor *src, ac_tensor *rois, ac_tensor *images,
                                 ac_tensor *count, ac_tensor *dst, const ac_roi_params *params,
                                 ac_function **function)
{
    return ac_configure(&ac_op_roi_align, AC_TENSORS(src, rois, images, count), AC_TENSORS(dst),
                        params, function);
}

ac_status ac_roi_pooling_configure(ac_tensor *src, ac_tensor *rois, ac_tensor *images,
                                   ac_tensor *count, ac_tensor *dst, const ac_roi_params *params,
                                   ac_function **function)
{
    return ac_configure(&ac_op_roi_pooling, AC_TENSORS(src, rois, images, count), AC_TENSORS(dst),
                        params, function);
}
