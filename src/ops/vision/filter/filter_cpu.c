#include "ops/vision/filter/filter.h"

ac_stencil ac_filter_stencil(const ac_call *call, ac_filter filter, ac_filter_params params)
{
    bool is_linear = filter < AC_LINEAR_FILTER_COUNT;
    const ac_filter_kernels *kernels =
        is_linear ? AC_KERNEL(call, ac_linear_filters) : AC_KERNEL(call, ac_rank_filters);
    return (ac_stencil){
        .columns = kernels->of[filter].columns,
        .line_count = kernels->of[filter].line_count,
        .line_value_size = is_linear ? sizeof(uint16_t) : sizeof(uint8_t),
        .kernel = kernels->of[filter].across,
        .radius_x = ac_filter_radius(filter),
        .radius_y = ac_filter_radius(filter),
        .border = params.border,
        .border_value = params.border_value,
    };
}

static const char *plan(ac_call *call)
{
    const ac_filter_params *params = call->params;
    bool is_float = call->inputs[0].info.type == AC_TYPE_F32;
    *(ac_stencil *)call->state =
        ac_filter_stencil(call, is_float ? AC_SUPPRESS_F32 : call->op->variant, *params);
    ac_stencil_plan(call);
    return NULL;
}

const ac_implementation ac_filter_cpu = {
    .name = "stencil",
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_stencil),
    .plan = plan,
    .run = ac_stencil_run,
};
