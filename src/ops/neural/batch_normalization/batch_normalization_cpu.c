#include "ops/neural/batch_normalization/batch_normalization.h"

static ac_status run(const ac_call *call)
{
    const ac_batch_normalization_params *params = call->params;
    ac_operand scales = ac_batch_normalization_factor(call, 0);
    ac_operand shifts = ac_batch_normalization_factor(call, 1);
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_batch_normalization_table)->scale_and_shift,
        .activation = params->activation,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0], &scales, &shifts},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_batch_normalization_cpu = {
    .name = "elementwise",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .packed_inputs = AC_BATCH_NORMALIZATION_STATISTICS,
    .plan = ac_batch_normalization_plan,
    .pack = ac_batch_normalization_pack,
    .run = run,
};
