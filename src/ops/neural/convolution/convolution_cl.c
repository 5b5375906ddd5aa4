#include "ops/neural/convolution/convolution_cl.h"

#include "backends/opencl/elementwise.h"
#include "ops/neural/convolution/convolution.h"

bool ac_cl_has_aligned_channels(const ac_call *call, const ac_operand *operand, int lanes)
{
    if (!operand || !operand->present)
        return true;
    const ac_tensor_info *info = &operand->info;
    size_t strides = 0;
    for (int axis = 0; axis < 3; axis++)
        strides |= info->shape[axis] > 1 ? info->strides[axis] : 0;
    return info->shape[3] % lanes == 0 &&
           ac_cl_is_aligned(call, operand->at, strides, lanes * ac_data_type_size(info->type));
}

void ac_cl_pass_destination(ac_cl_launch *launch, ac_address bias, ac_activation activation,
                            int64_t columns)
{
    const ac_call *call = launch->call;
    const ac_operand *dst = &call->outputs[0];
    const ac_operand *residual =
        call->input_count > AC_RESIDUAL ? &call->inputs[AC_RESIDUAL] : NULL;
    ac_cl_tensor(launch, dst);
    ac_cl_buffer(launch, bias);
    ac_cl_tensor(launch, residual);
    ac_cl_fuse(launch, activation);
    if (columns % 4 == 0 && ac_cl_has_aligned_channels(call, dst, 4) &&
        ac_cl_has_aligned_channels(call, residual, 4) &&
        ac_cl_is_aligned(call, bias, 0, 4 * ac_data_type_size(dst->info.type)))
        ac_cl_define(launch, "IS_DST_ALIGNED=1");
}
