#pragma once

#include "backends/cpu/f16.h"
#include "ops/neural/convolution/depthwise.h"

enum { AC_DEPTHWISE_F16_LANES = 8 };

/* One output row, of at least a vector of channels. Steps are in values, and pairs are y, then x.
 */
typedef struct ac_depthwise_f16_row {
    const uint16_t *const *src; /* [taps[0]][width] pixels, with zeros for the padding */
    size_t width, taps[2], stride, dilation, pixels, channels;

    /* Each vector of channels has its bias and taps together, and the last vector ends with the
     * last channel. */
    const uint16_t *weights;

    const uint16_t *residual; /* or NULL */
    uint16_t *dst;
    size_t residual_step, dst_step;
    float low, high;
} ac_depthwise_f16_row;

typedef void ac_depthwise_f16_kernel(const ac_depthwise_f16_row *row);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, ac_depthwise_f16_kernel, ac_depthwise_f16);
