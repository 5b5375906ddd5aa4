#include "ops/vision/canny/canny.h"

#include "core/names.h"

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_canny_edge_params, lower_threshold),
    AC_SIZE_FIELD(ac_canny_edge_params, upper_threshold),
    AC_INT_FIELD(ac_canny_edge_params, gradient_size, 0, 7),
    AC_ENUM_FIELD(ac_canny_edge_params, norm, ac_gradient_norm_names),
    AC_ENUM_FIELD(ac_canny_edge_params, border, ac_border_names),
    AC_INT_FIELD(ac_canny_edge_params, border_value, 0, UINT8_MAX),
    {0},
};

static int32_t in_magnitudes(const ac_canny_edge_params *params, int64_t threshold)
{
    int64_t divisor = ac_short_sobel_divisor(params->gradient_size);
    if (params->norm == AC_GRADIENT_L1)
        return (int32_t)ac_min(threshold / divisor, INT16_MAX);
    return (int32_t)ac_min(threshold * threshold / (divisor * divisor), INT32_MAX);
}

ac_canny_thresholds ac_canny_thresholds_of(const ac_canny_edge_params *params)
{
    return (ac_canny_thresholds){in_magnitudes(params, params->lower_threshold),
                                 in_magnitudes(params, params->upper_threshold)};
}

static ac_status infer(ac_call *call)
{
    const ac_canny_edge_params *params = call->params;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 1));
    AC_TRY(ac_expect_countable(call, 0));
    AC_TRY(ac_expect_odd_size("gradient_size", params->gradient_size, 3));
    if (params->lower_threshold > params->upper_threshold)
        return AC_INVALID("lower_threshold is %d, above the upper_threshold of %d",
                          params->lower_threshold, params->upper_threshold);
    if (params->upper_threshold == 0)
        return AC_INVALID(
            "upper_threshold is needed; for a photo, try 150 with a lower_threshold of 50");
    int radius = ac_or_three(params->gradient_size) / 2 + 1;
    call->outputs[0].info =
        ac_filtered_info(&call->inputs[0].info, AC_TYPE_U8, params->border, radius, radius);
    return AC_OK;
}

const ac_operator ac_op_canny_edge = {
    .name = "canny_edge",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_canny_cpu, AC_OPENCL(&ac_canny_cl)),
};

ac_status ac_canny_edge_configure(ac_tensor *src, ac_tensor *dst,
                                  const ac_canny_edge_params *params, ac_function **function)
{
    return ac_configure(&ac_op_canny_edge, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
