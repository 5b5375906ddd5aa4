#include "ops/vision/fast/fast.h"

static const ac_field fields[] = {
    AC_INT_FIELD(ac_fast_corners_params, threshold, 0, UINT8_MAX),
    AC_BOOL_FIELD(ac_fast_corners_params, suppress),
    AC_SIZE_FIELD(ac_fast_corners_params, capacity),
    AC_END_OF_ALL_MEMBERS,
};

static ac_status infer(ac_call *call)
{
    const ac_fast_corners_params *params = call->params;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 1));
    AC_TRY(ac_expect_countable(call, 0));
    ac_infer_list(call, 0, params->capacity, 3);
    return AC_OK;
}

const ac_operator ac_op_fast_corners = {
    .name = "fast_corners",
    .inputs = "src",
    .outputs = "corners count",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_fast_cpu, AC_OPENCL(&ac_fast_cl)),
};

ac_status ac_fast_corners_configure(ac_tensor *src, ac_tensor *corners, ac_tensor *count,
                                    const ac_fast_corners_params *params, ac_function **function)
{
    return ac_configure(&ac_op_fast_corners, AC_TENSORS(src), AC_TENSORS(corners, count), params,
                        function);
}
