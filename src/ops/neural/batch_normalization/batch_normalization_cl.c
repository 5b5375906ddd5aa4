#include "backends/opencl/elementwise.h"
#include "ops/neural/batch_normalization/batch_normalization.h"

extern const ac_cl_source ac_cl_affine;

static ac_status scale_and_shift(const ac_call *call, const ac_operand *operands,
                                 ac_activation activation)
{
    ac_cl_elementwise_work work = {
        .source = &ac_cl_affine,
        .kernel = "scale_and_shift",
        .dst = &call->outputs[0],
        .sources = {&operands[0], &operands[1], &operands[2]},
        .activation = activation,
    };
    return ac_cl_elementwise_run(call, &work);
}

static ac_status run(const ac_call *call)
{
    return ac_batch_normalization_run(call, scale_and_shift);
}

const ac_implementation ac_batch_normalization_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .packed_inputs = AC_BATCH_NORMALIZATION_STATISTICS,
    .packs_only_weights = true,
    .plan = ac_batch_normalization_plan,
    .pack = ac_batch_normalization_pack,
    .run = run,
};
