#pragma once

#include <arm_compute/functions/pooling.h>

#include "backends/cpu/f16.h"
#include "ops/neural/window.h"

ac_window ac_pooling_window(const ac_call *call);

/* How many taps an average counts. Those beyond the padding, after rounding up, never count. */
int64_t ac_pooling_count(const ac_call *call, const ac_window *window, int axis, ac_taps inside);

/* Neighbours in a row of the output, of whose windows the same part lies within the input. Steps
 * are in values. */
typedef struct ac_pooling_patch {
    const void *src;
    size_t rows, columns, row_step, column_step, channels;
    size_t pixels, src_step, dst_step;
    float scale; /* of the sum, for averages */
} ac_pooling_patch;

typedef struct ac_pooling_kernels {
    void (*of[AC_POOLING_L2 + 1])(void *dst, const ac_pooling_patch *patch);
} ac_pooling_kernels;
AC_DECLARE_KERNEL(const ac_pooling_kernels, ac_pooling_table);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_pooling_kernels, ac_pooling_f16);

extern const ac_implementation ac_pooling_f16_cpu, ac_pooling_cpu, ac_pooling_cl;
