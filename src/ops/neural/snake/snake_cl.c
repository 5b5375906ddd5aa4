#include "backends/opencl/elementwise.h"
#include "ops/neural/snake/snake.h"

extern const ac_cl_source ac_cl_snake_activation;

static ac_status run(const ac_call *call)
{
    return ac_cl_elementwise_run(
        call, &(ac_cl_elementwise_work){
                  .source = &ac_cl_snake_activation,
                  .kernel = "snake",
                  .dst = &call->outputs[0],
                  .sources = {&call->inputs[0], &call->inputs[1], &call->inputs[2]},
              });
}

const ac_implementation ac_snake_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
