#include "ops/neural/batch_normalization/batch_normalization.h"

static ac_status scale_and_shift(const ac_call *call, const ac_operand *operands,
                                 ac_activation activation)
{
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_batch_normalization_table)->scale_and_shift,
        .activation = activation,
        .dst = &call->outputs[0],
        .sources = {&operands[0], &operands[1], &operands[2]},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

static ac_status run(const ac_call *call)
{
    return ac_batch_normalization_run(call, scale_and_shift);
}

const ac_implementation ac_batch_normalization_cpu = {
    .name = "elementwise",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .packed_inputs = AC_BATCH_NORMALIZATION_STATISTICS,
    .packs_only_weights = true,
    .plan = ac_batch_normalization_plan,
    .pack = ac_batch_normalization_pack,
    .run = run,
};
