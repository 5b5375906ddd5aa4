/* Sums over a rectangle of taps in which the channels stay apart. */
#pragma once

#include "backends/cpu/cpu.h"
#include "ops/neural/convolution/convolution.h"

/* Some pixels of one output row. In F32 or F16, steps are in values, and pairs are y, then x. */
typedef struct ac_depthwise_run {
    const void *src, *weights; /* at the first tap; no weights means ones */
    ptrdiff_t src_steps[2], weight_steps[2];
    size_t taps[2], channels, pixels;
    const void *bias, *residual; /* the latter may be NULL */
    void *dst;
    ptrdiff_t src_step, residual_step, dst_step; /* from pixel to pixel */
    float low, high;

    /* For a line: `src` is at the first of `width` columns, and the first tap at `origin`. Each
     * vector of channels has its bias and taps together, and the last vector ends with the last
     * channel. */
    ptrdiff_t origin, width, block_step;
    ptrdiff_t residual_row_step, dst_row_step;
    bool clamps; /* false if the bounds are infinite */
} ac_depthwise_run;

typedef void ac_depthwise_kernel(const ac_depthwise_run *run);

enum { AC_DEPTHWISE_WIDEST = 7, AC_DEPTHWISE_SHORTEST_LINE = 4 };

typedef struct ac_depthwise_kernels {
    ac_depthwise_kernel *inside; /* any shape, with all taps within the input */

    /* By the kernel's width and stride, or NULL. These need a vector of channels, and take up to
     * half the kernel's width of padding on each side. */
    ac_depthwise_kernel *line[AC_DEPTHWISE_WIDEST + 1][3];

    /* As line[3][1], for two rows of a 3x3 kernel on four of the input; or NULL. */
    ac_depthwise_kernel *two_lines;
    int lanes;
} ac_depthwise_kernels;
AC_DECLARE_KERNEL(const ac_depthwise_kernels, ac_depthwise_f32);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_depthwise_kernels, ac_depthwise_f16);

/* Packed weights are a row of biases and then a row for each tap, all of this many values. */
static inline int64_t ac_depthwise_row(const ac_call *call)
{
    return ac_round_up(call->outputs[0].info.shape[3], AC_MAX_VECTOR_BYTES / sizeof(float));
}

/* `taps` is the kernel's, or 0 for the biases alone. Both are for the start of packed memory. */
void ac_depthwise_reserve(ac_call *call, int64_t taps);
void ac_depthwise_pack_bias(const ac_call *call);
void ac_depthwise_pack(const ac_call *call);

/* Why a convolution is not for the depthwise implementations, or NULL. */
const char *ac_depthwise_declines(const ac_call *call);
