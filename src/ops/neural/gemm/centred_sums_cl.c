#include "backends/opencl/launch.h"
#include "ops/neural/gemm/centred_sums.h"

extern const ac_cl_source ac_cl_centred_sums;

static ac_status run(const ac_call *call)
{
    const ac_operand *a = &call->inputs[AC_CENTRED_A], *dst = &call->outputs[0];
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_centred_sums, "centred_sums");
    ac_cl_define_type(&launch, "T", a->info.type);
    ac_cl_image(&launch, &call->inputs[AC_CENTRED_SUMS]);
    ac_cl_image(&launch, a);
    ac_cl_buffer(&launch, call->inputs[AC_CENTRED_A_ZERO_POINT].at);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_image(&launch, dst);
    return ac_cl_run_groups(&launch, 1, ac_info_extent(&dst->info, 0, dst->info.rank - 1), 1);
}

const ac_implementation ac_centred_sums_cl = {AC_CENTRED_SUMS_IMPLEMENTATION,
                                              .target = AC_TARGET_OPENCL, .run = run};
