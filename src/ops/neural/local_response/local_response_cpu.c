#include "ops/neural/local_response/local_response.h"

#include <string.h>

static size_t taps_of(const ac_local_response *problem, int axis)
{
    return (size_t)(problem->before[axis] + 1 + problem->after[axis]);
}

/* A thread's sums have zeros on either side of the channels, and a vector more to read. */
static const char *plan(ac_call *call)
{
    ac_local_response_plan(call);
    size_t sums = ac_size_add(call->inputs[0].info.shape[3], taps_of(call->state, 3));
    call->thread_scratch_bytes =
        ac_size_add(ac_size_multiply(sums, sizeof(float)), AC_MAX_VECTOR_BYTES);
    return NULL;
}

static float *pixel_at(const ac_operand *tensor, int64_t n, int64_t y, int64_t x)
{
    const size_t *strides = tensor->info.strides;
    return ac_advance(ac_row(tensor, n), y * strides[1] + x * strides[2]);
}

static void normalize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_local_response *problem = call->state;
    const ac_local_response_kernels *kernels = AC_KERNEL(call, ac_local_response_table);
    const ac_operand *src = &call->inputs[0];
    int64_t height = src->info.shape[1], width = src->info.shape[2];
    size_t channels = (size_t)src->info.shape[3];
    float *sums = scratch;
    for (int64_t row = begin; row < end; row++) {
        int64_t n = row / height, y = row % height;
        int64_t bottom = ac_min(y + problem->after[1], height - 1);
        for (int64_t x = 0; x < width; x++) {
            int64_t right = ac_min(x + problem->after[2], width - 1);
            memset(sums, 0, call->thread_scratch_bytes);
            for (int64_t v = ac_max(y - problem->before[1], 0); v <= bottom; v++)
                for (int64_t u = ac_max(x - problem->before[2], 0); u <= right; u++)
                    kernels->add_squares(sums + problem->before[3], pixel_at(src, n, v, u),
                                         channels);
            kernels->divide(pixel_at(&call->outputs[0], n, y, x), pixel_at(src, n, y, x), sums,
                            channels, taps_of(problem, 3), problem);
        }
    }
}

static ac_status run(const ac_call *call)
{
    const int64_t *shape = call->inputs[0].info.shape;
    ac_parallel_for(call, shape[0] * shape[1], 32 * shape[2] * shape[3], normalize_rows, call);
    return AC_OK;
}

const ac_implementation ac_local_response_cpu = {
    .name = "window",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(ac_local_response),
    .plan = plan,
    .run = run,
};
