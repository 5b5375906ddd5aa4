/* Convolution in groups so narrow that a vector holds several.
 *
 * Each lane multiplies its own input channel, for each output of its group in turn. The sums are
 * then in the wrong lanes, by a rotation within the group that costs nothing for each tap. */
#pragma once

#include "backends/cpu/cpu.h"

/* A tile of pixels. Steps are in floats. */
typedef struct ac_narrow_tile {
    const float *const *pixels; /* under each tap, for a whole tile */
    size_t taps, count, channels;
    int group; /* 2, 4 or 8 channels */

    /* For each vector of channels, of which the last ends with the last channel: its bias, and then
     * [group / 2][taps][2] vectors. Those are for outputs from group - 2 and group - 1 lanes before
     * the input down to 0 and 1. */
    const float *packed;
    const float *residual; /* or NULL */
    float *dst;
    size_t residual_step, dst_step;
    float low, high;
} ac_narrow_tile;

typedef struct ac_narrow_kernel {
    void (*convolve)(const ac_narrow_tile *tile);
    int lanes, pixels;
} ac_narrow_kernel;
AC_DECLARE_KERNEL(const ac_narrow_kernel, ac_narrow_groups_f32);
