#include "ops/vision/filter/filter.h"

ac_stencil ac_filter_stencil(const ac_filter_kernels *kernels, ac_filter filter,
                             ac_filter_params params)
{
    return (ac_stencil){
        .columns = kernels->of[filter].columns,
        .line_count = kernels->of[filter].line_count,
        .line_value_size = filter < AC_LINEAR_FILTER_COUNT ? sizeof(uint16_t) : sizeof(uint8_t),
        .kernel = kernels->of[filter].across,
        .radius_x = ac_filter_radius(filter),
        .radius_y = ac_filter_radius(filter),
        .border = params.border,
        .border_value = params.border_value,
    };
}

static const char *plan(ac_call *call, const ac_filter_kernels *kernels)
{
    const ac_filter_params *params = call->params;
    bool is_float = call->inputs[0].info.type == AC_TYPE_F32;
    *(ac_stencil *)call->state =
        ac_filter_stencil(kernels, is_float ? AC_SUPPRESS_F32 : call->op->variant, *params);
    ac_stencil_plan(call);
    return NULL;
}

#define IMPLEMENTATION(kind)                                                                       \
    static const char *plan_##kind(ac_call *call)                                                  \
    {                                                                                              \
        return plan(call, AC_KERNEL(call, ac_##kind##_filters));                                   \
    }                                                                                              \
    const ac_implementation ac_##kind##_cpu = {                                                    \
        .name = "stencil",                                                                         \
        .input_strides = AC_STRIDES_ROWS,                                                          \
        .output_strides = AC_STRIDES_ROWS,                                                         \
        .state_size = sizeof(ac_stencil),                                                          \
        .plan = plan_##kind,                                                                       \
        .run = ac_stencil_run,                                                                     \
    }

IMPLEMENTATION(smoothing);
IMPLEMENTATION(gradient);
IMPLEMENTATION(rank);
