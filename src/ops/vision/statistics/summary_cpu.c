/* The functions that reduce an image to a few numbers. */
#include "ops/vision/statistics/statistics.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What the threads of a run add their parts to. */
typedef struct totals {
    _Atomic uint64_t sums[2];
    _Atomic int32_t keys[2];
} totals;

typedef struct job {
    const ac_call *call;
    const ac_statistics_kernels *kernels;
    totals *all;
} job;

static void for_each_row(const job *work, ac_task *task)
{
    const int64_t *shape = work->call->inputs[0].info.shape;
    ac_parallel_for(work->call, shape[0], shape[1], task, work);
}

static void sum_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *work = argument;
    const ac_operand *src = work->call->inputs;
    uint64_t sums[2] = {0};
    for (int64_t y = begin; y < end; y++)
        work->kernels->add_moments(sums, ac_row(src, y), (size_t)src->info.shape[1]);
    work->all->sums[0] += sums[0];
    work->all->sums[1] += sums[1];
}

static ac_status mean_std_dev(const ac_call *call)
{
    totals all = {0};
    for_each_row(&(job){call, AC_KERNEL(call, ac_statistics_table), &all}, sum_rows);
    /* Around the nearest integer to the mean the sums stay exact, and nothing cancels. */
    int64_t count = ac_tensor_info_elements(&call->inputs[0].info), sum = (int64_t)all.sums[0];
    int64_t centre = (sum + count / 2) / count, rest = sum - centre * count;
    double squares = (double)((int64_t)all.sums[1] - centre * (sum + rest)) / (double)count;
    double offset = (double)rest / (double)count;
    *(float *)call->outputs[0].at.data = (float)((double)centre + offset);
    if (call->outputs[1].present)
        *(float *)call->outputs[1].at.data = (float)sqrt(squares - offset * offset);
    return AC_OK;
}

static void scan_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *work = argument;
    int32_t keys[] = {AC_INFINITE_KEY, -AC_INFINITE_KEY};
    work->kernels->widen_range(keys, work->call->inputs, begin, end);
    for (int i = 0; i < 2; i++) {
        int32_t known = work->all->keys[i];
        while (i ? keys[i] > known : keys[i] < known)
            if (atomic_compare_exchange_weak(&work->all->keys[i], &known, keys[i]))
                break;
    }
}

static void fill_lists(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *work = argument;
    for (int64_t i = begin; i < end; i++) {
        const ac_operand *list = &work->call->outputs[i ? AC_MAXIMA : AC_MINIMA];
        if (!list->present)
            continue;
        int64_t capacity = list->info.shape[0];
        if (capacity > 0)
            memset(list->at.data, 0, ac_tensor_info_dense_size(&list->info));
        int32_t *count = list[1].at.data;
        count[1] = (int32_t)work->kernels->locate(list->at.data, capacity, work->call->inputs,
                                                  work->all->keys[i]);
        count[0] = (int32_t)ac_min(count[1], capacity);
    }
}

static ac_status min_max_location(const ac_call *call)
{
    totals all = {.keys = {AC_INFINITE_KEY, -AC_INFINITE_KEY}};
    job work = {call, AC_KERNEL(call, ac_statistics_table), &all};
    for_each_row(&work, scan_rows);
    const ac_operand *extremes = &call->outputs[AC_EXTREMES];
    for (int i = 0; i < 2; i++) {
        int32_t key = all.keys[i];
        uint32_t bits = (uint32_t)abs(key) | (uint32_t)(key < 0) << 31;
        if (extremes->info.type == AC_TYPE_F32)
            memcpy(ac_row(extremes, i), &bits, sizeof bits);
        else
            ac_scalar_store(extremes->info.type, ac_row(extremes, i), key);
    }
    ac_parallel_for(call, 2, ac_tensor_info_elements(&call->inputs[0].info), fill_lists, &work);
    return AC_OK;
}

const ac_implementation ac_mean_std_dev_cpu = {
    .name = "rows",
    .strides.inputs = AC_STRIDES_ROWS,
    .run = mean_std_dev,
};

const ac_implementation ac_min_max_location_cpu = {
    .name = "rows",
    .strides.inputs = AC_STRIDES_ROWS,
    .run = min_max_location,
};
