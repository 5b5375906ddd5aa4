#pragma once

#include "ops/vision/filter/filter.h"

/* The pixels under a mask, from its top left corner. non_linear.cl has the same struct. */
typedef struct ac_filter_mask {
    int32_t count, radius;
    struct {
        uint8_t x, y;
    } places[AC_MAX_FILTER_TAPS];
} ac_filter_mask;

ac_filter_mask ac_filter_mask_of(const ac_non_linear_filter_params *params);

/* By ac_non_linear_kind. Their params are an ac_filter_mask. */
typedef struct ac_non_linear_kernels {
    ac_stencil_kernel *of[AC_NON_LINEAR_MAX + 1];
} ac_non_linear_kernels;
AC_DECLARE_KERNEL(const ac_non_linear_kernels, ac_non_linear_table);

extern const ac_implementation ac_non_linear_cpu, ac_non_linear_cl;
