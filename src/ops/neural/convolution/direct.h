/* The kernel of direct convolution, with its vectors along the output channels. */
#pragma once

#include "backends/cpu/product/product.h"

/* It may read the input of so many pixels beyond the last. */
enum { AC_DIRECT_OVERRUN = 8 };

/* One row of output pixels, for one panel of filters. Steps are in floats. */
typedef struct ac_direct_row {
    const float *src;       /* padded, with a vector to spare at its end */
    const int32_t *offsets; /* from a pixel's first input to the one for each step of the depth */
    size_t depth, pixels;
    ac_float_panel panel;
    const float *residual; /* or NULL */
    float *dst;
    size_t src_step, dst_step, residual_steps[2]; /* the last for the pixel and the channel */
    float low, high;
    ac_core_kind core;
} ac_direct_row;

typedef void ac_direct_kernel(const ac_direct_row *row);
AC_DECLARE_KERNEL(ac_direct_kernel, ac_direct_f32);
