#include "ops/math/select/select.h"

static ac_status run(const ac_call *call)
{
    ac_data_type type = call->outputs[0].info.type;
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_select_table)->of_size[ac_data_type_size(type)],
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &call->inputs[1], &call->inputs[2]},
        .source_types = {ac_data_type_size(type) > 1 ? ac_select_bits(type) : AC_TYPE_UNKNOWN},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_select_cpu = {
    .name = "elementwise",
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
