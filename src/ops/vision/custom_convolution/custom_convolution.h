#pragma once

#include "ops/vision/filter/filter.h"

/* The parameters' matrix, with the defaults filled in. */
typedef struct ac_filter_matrix {
    int height, width, scale;
    const int *weights;
    bool is_separable; /* it is column x row, and that has fewer weights */
    int column[AC_MAX_FILTER_SIZE], row[AC_MAX_FILTER_SIZE];
} ac_filter_matrix;

ac_filter_matrix ac_filter_matrix_of(const ac_custom_convolution_params *params);

/* The weights of one pass that are not 0. */
typedef struct ac_filter_taps {
    int count;
    struct ac_filter_tap {
        int row, offset; /* the offset counts values */
        int weight;
    } of[AC_MAX_FILTER_TAPS];
} ac_filter_taps;

/* The `params` of the kernels. */
typedef struct ac_custom_convolution_work {
    ac_filter_taps down, across;
    bool has_negative_weights, writes_s16;
    int scale;
    uint16_t multiplier; /* in 16 bits, n / scale is n x multiplier >> 16 >> shift */
    int shift;
} ac_custom_convolution_work;

/* With sums of 16 bits, and of 32. */
typedef struct ac_custom_convolution_kernels {
    struct ac_custom_convolution_passes {
        ac_stencil_kernel *whole, *columns, *across;
    } narrow, wide;
} ac_custom_convolution_kernels;
AC_DECLARE_KERNEL(const ac_custom_convolution_kernels, ac_custom_convolution_table);

extern const ac_implementation ac_separable_convolution_cpu, ac_custom_convolution_cpu,
    ac_custom_convolution_cl;
