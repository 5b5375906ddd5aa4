/* Quantised depthwise convolution on a CPU, a vector of channels at a time.
 *
 * The input lines under the window are interleaved in small groups, so that the values of a channel
 * share a lane, and one dot product takes a whole column of a 3x3 window. That is done in registers
 * for such a window, and through scratch memory for any other. */
#pragma once

#include "ops/neural/gemm/quantized_product.h"

typedef struct ac_depthwise_int8 {
    ac_quantized_product product;
    const struct ac_depthwise_int8_kernel *kernel;
    ac_int8_code src, weights;
    int64_t groups;     /* of lines */
    size_t block_bytes; /* packed, for each vector of channels */
    int64_t part_width; /* the output pixels of one kernel call, at most */
    size_t columns_offset;
    ac_finisher finisher; /* optional, for S32 sums */
} ac_depthwise_int8;

/* A part of an output line. */
typedef struct ac_depthwise_int8_part {
    const uint8_t *const *lines; /* in whole groups, at the first column inside; NULL if outside */
    size_t before, inside,
        total;     /* the input's columns: in the padding on the left, not in it, and all */
    void *columns; /* scratch memory for them */
    const void *packed;
    uint8_t *dst;
    size_t count;
    bool is_in_order; /* of the core that runs this part */
} ac_depthwise_int8_part;

typedef struct ac_depthwise_int8_kernel {
    void (*convolve)(const ac_depthwise_int8 *layer, const ac_depthwise_int8_part *part);
    void (*pack)(const ac_call *call, const ac_depthwise_int8 *layer, int64_t block);
    int channels, group_lines;
    int header_bytes, tap_bytes; /* of a block, and of one column of one group */
    bool is_unsigned;            /* the input is */
} ac_depthwise_int8_kernel;
