#include "backends/opencl/variants.h"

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

bool ac_cl_loop_has_whole_vectors(const ac_call *call, const ac_loop *loop, int operand,
                                  ac_address address, size_t size, int lanes)
{
    int last = loop->rank - 1;
    const ptrdiff_t *strides = loop->strides[operand];
    if (operand > 0 && strides[last] == 0)
        return true;
    size_t steps = size * (size_t)loop->shape[last];
    for (int axis = 0; axis < last; axis++)
        steps |= (size_t)strides[axis];
    return strides[last] == (ptrdiff_t)size &&
           ac_cl_is_aligned(call, address, steps, size * (size_t)lanes);
}

void ac_cl_use_whole_vectors(ac_cl_launch *launch, bool are_whole)
{
    if (are_whole)
        ac_cl_define(launch, "WHOLE_VECTORS");
}

static bool is_mobile(const ac_cl_launch *launch)
{
    return ac_cl_device_of(launch->call)->kind == AC_CL_MOBILE_GPU;
}

void ac_cl_limit_axes(ac_cl_launch *launch, int rank)
{
    if (is_mobile(launch) && rank <= 4)
        ac_cl_define(launch, "MOST_AXES=%d", rank <= 2 ? 2 : 4);
}

void ac_cl_build_alone(ac_cl_launch *launch)
{
    if (is_mobile(launch)) {
        ac_cl_define(launch, "ALONE");
        ac_cl_define(launch, "WANTS_%s", launch->name);
    }
}
