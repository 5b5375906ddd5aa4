#include "ops/vision/statistics/statistics.h"

/* Floats hold every position up to this. */
enum { LONGEST_LOCATED_SIDE = 1 << 24 };

static const ac_field histogram_fields[] = {
    AC_INT_FIELD(ac_histogram_params, bins, 0, AC_BYTE_VALUES),
    AC_INT_FIELD(ac_histogram_params, offset, 0, UINT8_MAX),
    AC_INT_FIELD(ac_histogram_params, range, 0, AC_BYTE_VALUES),
    {0},
};
static const ac_field location_fields[] = {AC_SIZE_FIELD(ac_min_max_location_params, capacity),
                                           {0}};

static ac_status expect_pixels(const ac_call *call, unsigned types, int fewest)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_image(call, 0, types, 1));
    if (ac_tensor_info_elements(src) < fewest || ac_tensor_info_elements(src) > INT32_MAX)
        return AC_INVALID("src is %s, but must have %d to %d pixels", ac_describe(src).text, fewest,
                          INT32_MAX);
    return AC_OK;
}

int ac_histogram_range(const ac_histogram_params *params)
{
    return params->range ? params->range : AC_BYTE_VALUES - params->offset;
}

static ac_status infer_histogram(ac_call *call)
{
    const ac_histogram_params *params = call->params;
    ac_tensor_info *dst = &call->outputs[0].info;
    AC_TRY(expect_pixels(call, AC_TYPES(U8), 0));
    int64_t bins =
        dst->rank == 1 ? ac_clamp(dst->shape[0], 1, AC_BYTE_VALUES) : ac_histogram_range(params);
    *dst = ac_array_info(AC_TYPE_U32, AC_LIST(params->bins ? params->bins : bins));
    return AC_OK;
}

/* The variant is dst's type. */
static ac_status infer_image(ac_call *call)
{
    AC_TRY(expect_pixels(call, AC_TYPES(U8), 0));
    call->outputs[0].info = ac_info_retyped(&call->inputs[0].info, call->op->variant);
    return AC_OK;
}

static ac_status infer_mean_std_dev(ac_call *call)
{
    call->outputs[0].info = call->outputs[1].info = ac_array_info(AC_TYPE_F32, AC_LIST(1));
    return expect_pixels(call, AC_TYPES(U8), 1);
}

static ac_status infer_min_max_location(ac_call *call)
{
    const ac_min_max_location_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(expect_pixels(call, AC_TYPES(U8) | AC_TYPES(S16) | AC_TYPES(F32), 1));
    call->outputs[AC_EXTREMES].info = ac_array_info(src->type, AC_LIST(2));
    for (int list = AC_MINIMA; list <= AC_MAXIMA; list += 2) {
        bool is_wanted = call->outputs[list].present;
        if (is_wanted != call->outputs[list + 1].present)
            return AC_INVALID("%s and its count must both be given, or neither",
                              ac_operand_name_at(call->op->outputs, list).text);
        if (is_wanted && ac_max(src->shape[0], src->shape[1]) > LONGEST_LOCATED_SIDE)
            return AC_INVALID("src is %s, but positions in a list reach only %d",
                              ac_describe(src).text, LONGEST_LOCATED_SIDE);
        ac_infer_list(call, list, params->capacity, 2);
    }
    return AC_OK;
}

const ac_operator ac_op_histogram = {
    .name = "histogram",
    .inputs = "src",
    .outputs = "dst",
    .fields = histogram_fields,
    .infer = infer_histogram,
    .implementations = AC_IMPLEMENTATIONS(&ac_histogram_cpu, AC_OPENCL(&ac_histogram_cl)),
};

const ac_operator ac_op_equalize_histogram = {
    .name = "equalize_histogram",
    .inputs = "src",
    .outputs = "dst",
    .traits = AC_TRAIT_IN_PLACE,
    .variant = AC_TYPE_U8,
    .infer = infer_image,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_equalize_histogram_cpu, AC_OPENCL(&ac_equalize_histogram_cl)),
};

const ac_operator ac_op_integral_image = {
    .name = "integral_image",
    .inputs = "src",
    .outputs = "dst",
    .variant = AC_TYPE_U32,
    .infer = infer_image,
    .implementations = AC_IMPLEMENTATIONS(&ac_integral_image_cpu, AC_OPENCL(&ac_integral_image_cl)),
};

const ac_operator ac_op_mean_std_dev = {
    .name = "mean_std_dev",
    .inputs = "src",
    .outputs = "mean std_dev?",
    .infer = infer_mean_std_dev,
    .implementations = AC_IMPLEMENTATIONS(&ac_mean_std_dev_cpu, AC_OPENCL(&ac_mean_std_dev_cl)),
};

const ac_operator ac_op_min_max_location = {
    .name = "min_max_location",
    .inputs = "src",
    .outputs = "extremes minima? minima_count? maxima? maxima_count?",
    .fields = location_fields,
    .infer = infer_min_max_location,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_min_max_location_cpu, AC_OPENCL(&ac_min_max_location_cl)),
};

ac_status ac_histogram_configure(ac_tensor *src, ac_tensor *dst, const ac_histogram_params *params,
                                 ac_function **function)
{
    return ac_configure(&ac_op_histogram, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

ac_status ac_equalize_histogram_configure(ac_tensor *src, ac_tensor *dst, ac_function **function)
{
    return ac_configure(&ac_op_equalize_histogram, AC_TENSORS(src), AC_TENSORS(dst), NULL,
                        function);
}

ac_status ac_integral_image_configure(ac_tensor *src, ac_tensor *dst, ac_function **function)
{
    return ac_configure(&ac_op_integral_image, AC_TENSORS(src), AC_TENSORS(dst), NULL, function);
}

ac_status ac_mean_std_dev_configure(ac_tensor *src, ac_tensor *mean, ac_tensor *std_dev,
                                    ac_function **function)
{
    return ac_configure(&ac_op_mean_std_dev, AC_TENSORS(src), AC_TENSORS(mean, std_dev), NULL,
                        function);
}

ac_status ac_min_max_location_configure(ac_tensor *src, ac_tensor *extremes, ac_tensor *minima,
                                        ac_tensor *minima_count, ac_tensor *maxima,
                                        ac_tensor *maxima_count,
                                        const ac_min_max_location_params *params,
                                        ac_function **function)
{
    return ac_configure(&ac_op_min_max_location, AC_TENSORS(src),
                        AC_TENSORS(extremes, minima, minima_count, maxima, maxima_count), params,
                        function);
}
