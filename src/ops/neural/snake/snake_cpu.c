#include "ops/neural/snake/snake.h"

static ac_status run(const ac_call *call)
{
    ac_elementwise_run(call, &(ac_elementwise){
                                 .kernel = *AC_KERNEL(call, ac_snake_f32),
                                 .dst = &call->outputs[0],
                                 .sources = {&call->inputs[0], &call->inputs[1], &call->inputs[2]},
                                 .cost = 16,
                             });
    return AC_OK;
}

const ac_implementation ac_snake_cpu = {
    .name = "elementwise",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
