#pragma once

#include <arm_compute/functions/normalization.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

/* dst = src x (kappa + weight x the sum of squares)^-beta. The reaches are by NHWC axis, and no
 * longer than the axis. */
typedef struct ac_local_response {
    int64_t before[4], after[4];
    float kappa, weight, beta;
} ac_local_response;

const char *ac_local_response_plan(ac_call *call);

typedef struct ac_local_response_kernels {
    void (*add_squares)(float *sums, const float *src, size_t count);

    /* Each value's sum of squares is that of `taps` neighbours in `sums`, from its own place on. */
    void (*divide)(float *dst, const float *src, const float *sums, size_t count, size_t taps,
                   const ac_local_response *problem);
} ac_local_response_kernels;
AC_DECLARE_KERNEL(const ac_local_response_kernels, ac_local_response_table);

extern const ac_implementation ac_local_response_cpu, ac_local_response_cl;
