#include "ops/tensor/random/random.h"

/* The values of an item of work: whole pairs of any vectors. */
enum { ITEM_VALUES = 2 * AC_MAX_VECTOR_BYTES / sizeof(float) };

typedef struct job {
    const ac_call *call;
    int64_t count;
    uint32_t counter;
} job;

static void generate(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *work = argument;
    float *dst = work->call->outputs[0].at.data;
    int64_t first = begin * ITEM_VALUES, count = ac_min(end * ITEM_VALUES, work->count) - first;
    AC_KERNEL(work->call, ac_random_f32)(dst + first, (size_t)count, (uint32_t)(first / 2),
                                         work->counter, work->call->params);
}

static ac_status run(const ac_call *call)
{
    const ac_operand *counter = &call->inputs[0], *next = &call->outputs[1];
    job work = {call, ac_tensor_info_elements(&call->outputs[0].info),
                counter->present ? *(const uint32_t *)counter->at.data : 0};
    ac_parallel_for(call, ac_divide_up(work.count, ITEM_VALUES), (int64_t)64 * ITEM_VALUES,
                    generate, &work);
    if (next->present)
        *(uint32_t *)next->at.data = work.counter + 1;
    return AC_OK;
}

const ac_implementation ac_random_cpu = {.name = "threefry", .run = run};
