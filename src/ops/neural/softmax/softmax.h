#pragma once

#include <arm_compute/functions/softmax.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum { AC_SOFTMAX, AC_LOG_SOFTMAX };

/* A dense tensor as [outer, length, inner], around the axis. */
typedef struct ac_softmax_problem {
    size_t outer, length, inner;
    float beta;
    bool logarithm;
} ac_softmax_problem;

ac_softmax_problem ac_softmax_problem_of(const ac_call *call);

typedef struct ac_softmax_kernels {
    /* `count` rows, where inner is 1; or that many neighbouring columns. */
    void (*rows)(float *dst, const float *src, size_t count, const ac_softmax_problem *problem);
    void (*columns)(float *dst, const float *src, size_t count, const ac_softmax_problem *problem);
} ac_softmax_kernels;
AC_DECLARE_KERNEL(const ac_softmax_kernels, ac_softmax_table);

extern const ac_implementation ac_softmax_cpu, ac_softmax_cl;
