#include "backends/opencl/vectors.h"

bool ac_cl_has_whole_vectors(const ac_call *call, const ac_operand *operand, int lanes)
{
    if (!operand->present)
        return true;
    const ac_tensor_info *info = &operand->info;
    size_t size = ac_data_type_size(info->type), pixel = size * (size_t)info->channels;
    int last = info->rank - 1;
    if (last < 0 || info->strides[last] != pixel)
        return false;
    size_t steps = pixel * (size_t)info->shape[last];
    for (int axis = 0; axis < last; axis++)
        steps |= info->shape[axis] > 1 ? info->strides[axis] : 0;
    return ac_cl_is_aligned(call, operand->at, steps, size * (size_t)lanes);
}
