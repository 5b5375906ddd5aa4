#include "ops/neural/softmax/softmax.h"

enum { COLUMNS = 64, COST_PER_VALUE = 16 };

static void normalize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    ac_softmax_problem problem = ac_softmax_problem_of(call);
    size_t first = (size_t)begin * problem.length;
    AC_KERNEL(call, ac_softmax_table)
        ->rows((float *)call->outputs[0].at.data + first,
               (const float *)call->inputs[0].at.data + first, (size_t)(end - begin), &problem);
}

static void normalize_columns(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_softmax_kernels *kernels = AC_KERNEL(call, ac_softmax_table);
    ac_softmax_problem problem = ac_softmax_problem_of(call);
    int64_t inner = (int64_t)problem.inner, strips = ac_divide_up(inner, COLUMNS);
    for (int64_t item = begin; item < end; item++) {
        int64_t column = item % strips * COLUMNS;
        int64_t first = item / strips * (int64_t)problem.length * inner + column;
        const float *src = (const float *)call->inputs[0].at.data + first;
        float *dst = (float *)call->outputs[0].at.data + first;
        kernels->columns(dst, src, (size_t)ac_min(COLUMNS, inner - column), &problem);
    }
}

static ac_status run(const ac_call *call)
{
    ac_softmax_problem problem = ac_softmax_problem_of(call);
    int64_t inner = (int64_t)problem.inner;
    ac_parallel_for(call, (int64_t)problem.outer * ac_divide_up(inner, COLUMNS),
                    COST_PER_VALUE * (int64_t)problem.length * ac_min(inner, COLUMNS),
                    inner == 1 ? normalize_rows : normalize_columns, call);
    return AC_OK;
}

const ac_implementation ac_softmax_cpu = {.name = "reduction", .run = run};
