/* A row of depthwise convolution in F32 on SME2, for kernels of up to three rows of three taps. */
#pragma once

#include <stddef.h>

/* Steps are in floats. */
typedef struct ac_sme2_depthwise {
    const float *src, *weights; /* at the first row of taps that lies inside */
    const float *bias, *residual, *low, *high;
    float *dst;
    size_t rows, channels, pixels;
    ptrdiff_t width, origin, stride; /* of the input; the origin is the first pixel's first tap */
    ptrdiff_t src_row_step, src_step, weight_step, residual_step, dst_step;
} ac_sme2_depthwise;

void ac_sme2_depthwise_row(const ac_sme2_depthwise *work);
