#include "ops/vision/filter/filter.h"

static const char *plan(ac_call *call)
{
    const ac_filter_params *params = call->params;
    *(ac_stencil *)call->state = (ac_stencil){
        .kernel = AC_KERNEL(call, ac_gaussian5x5_row),
        .radius_x = 2,
        .radius_y = 2,
        .border = params->border,
        .border_value = params->border_value,
        .temporary_size = sizeof(uint16_t),
    };
    ac_stencil_plan(call);
    return NULL;
}

const ac_implementation ac_gaussian5x5_cpu = {
    .name = "stencil",
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_stencil),
    .plan = plan,
    .run = ac_stencil_run,
};
