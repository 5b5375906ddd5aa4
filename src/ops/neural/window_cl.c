#include "ops/neural/window_cl.h"

const char *ac_cl_check_window(const ac_window *window, const ac_tensor_info *src)
{
    for (int axis = 0; axis < 2; axis++) {
        int64_t padded = window->before[axis] + src->shape[1 + axis] + window->after[axis];
        if (padded + window->stride[axis] + window->dilation[axis] > INT32_MAX)
            return "the padded input is too large for 32 bits";
    }
    return NULL;
}

void ac_cl_pass_window(ac_cl_launch *launch, const ac_window *window)
{
    const int64_t *pairs[] = {window->size, window->stride, window->dilation, window->before,
                              window->after};
    int32_t passed[AC_COUNT(pairs)][2];
    for (int i = 0; i < AC_COUNT(pairs); i++)
        for (int axis = 0; axis < 2; axis++)
            passed[i][1 - axis] = (int32_t)pairs[i][axis];
    ac_cl_bytes(launch, passed, sizeof passed);
}

ac_cl_patches ac_cl_patches_of(const ac_window *window, const int64_t *input, const int64_t *output)
{
    ac_cl_patches patches;
    for (int axis = 0; axis < 2; axis++) {
        patches.taps[axis] = window->size[axis];
        patches.input[axis] = input[axis];
        patches.output[axis] = output[axis];
        patches.stride[axis] = window->stride[axis];
        patches.dilation[axis] = window->dilation[axis];
        patches.before[axis] = window->before[axis];
    }
    return patches;
}
