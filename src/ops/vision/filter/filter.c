#include "ops/vision/filter/filter.h"

#include "core/names.h"

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_filter_params, border, ac_border_names),
    AC_INT_FIELD(ac_filter_params, border_value, 0, UINT8_MAX),
    {0},
};

static ac_status infer(ac_call *call)
{
    const ac_filter_params *params = call->params;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 4));
    call->outputs[0].info =
        ac_filtered_info(&call->inputs[0].info, AC_TYPE_U8, params->border, 2, 2);
    return AC_OK;
}

const ac_operator ac_op_gaussian5x5 = {
    .name = "gaussian5x5",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .params_size = sizeof(ac_filter_params),
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_gaussian5x5_cpu, AC_OPENCL(&ac_gaussian5x5_cl)),
};

ac_status ac_gaussian5x5_configure(ac_tensor *src, ac_tensor *dst, const ac_filter_params *params,
                                   ac_function **function)
{
    return ac_configure(&ac_op_gaussian5x5, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
