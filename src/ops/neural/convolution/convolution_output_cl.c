#include "ops/neural/convolution/convolution_output_cl.h"

#include "backends/opencl/elementwise.h"
#include "backends/opencl/variants.h"
#include "ops/neural/convolution/convolution.h"

void ac_cl_pass_destination(ac_cl_launch *launch, ac_address bias, ac_activation activation,
                            int64_t columns)
{
    const ac_call *call = launch->call;
    const ac_operand *dst = &call->outputs[0];
    const ac_operand *residual =
        call->input_count > AC_RESIDUAL ? &call->inputs[AC_RESIDUAL] : &(ac_operand){0};
    ac_cl_tensor(launch, dst);
    ac_cl_buffer(launch, bias);
    ac_cl_tensor(launch, residual);
    ac_cl_fuse(launch, activation);
    if (columns % 4 == 0 && ac_cl_has_whole_vectors(call, dst, 4) &&
        ac_cl_has_whole_vectors(call, residual, 4) &&
        ac_cl_is_aligned(call, bias, 0, 4 * ac_data_type_size(dst->info.type)))
        ac_cl_define(launch, "IS_DST_ALIGNED=1");
}
