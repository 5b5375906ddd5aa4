/* The integer kernels take their zero points when they pack, so an inner convolution_sums
 * multiplies the bytes of src as they are, with its zero point za as the padding, by w, the weights
 * less `weight_zero_point`. Where a channel has a zero point zw besides, a second one sums the K
 * bytes of each window. A last step, in place, makes floats of
 *
 *     (a - za) * (w - zw) = a * w - za x (the sum of w - K zw) - zw x (the sum of the window) */
#pragma once

#include <arm_compute/functions/convolution.h>

#include "backends/cpu/cpu.h"
#include "ops/neural/hybrid/hybrid.h"
#include "runtime/inner_call.h"

enum {
    AC_HYBRID_SRC_SCALE = AC_HYBRID_RESIDUAL + 1,
    AC_HYBRID_SRC_ZERO_POINT,
    AC_HYBRID_OFFSETS,
    AC_HYBRID_CONVOLUTION_INPUTS
};

typedef enum ac_hybrid_part { AC_PRODUCT_SUMS, AC_WINDOW_SUMS, AC_HYBRID_PARTS } ac_hybrid_part;

typedef struct ac_hybrid_convolution {
    ac_inner_call parts[AC_HYBRID_PARTS];
    ac_convolution_params params; /* theirs */
    ac_tensor_info padded; /* of a copy of src that they read in its place, or without a type */
    size_t padded_offset, windows_offset, terms_offset; /* in scratch memory */
} ac_hybrid_convolution;

/* Packed memory starts with two S32 for each channel: all the sums of w - zw, and then all zw. */
const char *ac_hybrid_convolution_plan(ac_call *call, bool pads_a_copy);
void ac_hybrid_convolution_pack(const ac_call *call);

/* An inner call's request points into this. */
typedef struct ac_hybrid_operands {
    ac_operand inputs[AC_BIAS + 1], sums;
} ac_hybrid_operands;

ac_call ac_hybrid_request(const ac_call *call, ac_hybrid_part part, ac_hybrid_operands *operands);

#define AC_HYBRID_CONVOLUTION_IMPLEMENTATION                                                       \
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},                                             \
    .state_size = sizeof(ac_hybrid_convolution),                                                   \
    .packed_inputs = 1 << AC_WEIGHTS | 1 << AC_HYBRID_ZERO_POINTS, .packs_only_weights = true,     \
    .pack = ac_hybrid_convolution_pack

/* Some pixels and channels of the last step. The vectors start at the first of those channels. */
typedef struct ac_hybrid_ending {
    void *sums;
    const float *residual; /* or NULL */
    size_t pixels, channels, stride, residual_stride;
    const int32_t *offsets;
    const float *multipliers; /* NULL to store S32 */
    const float *bias;
    float low, high;
} ac_hybrid_ending;

typedef struct ac_hybrid_convolution_kernels {
    void (*finish)(const ac_hybrid_ending *ending);

    /* sums -= zero_points x windows, where the latter is one value unless `windows_differ`. */
    void (*centre)(int32_t *sums, const int32_t *zero_points, const int32_t *windows,
                   bool windows_differ, size_t count);

    uint32_t (*sum_bytes)(const uint8_t *bytes, size_t count, uint8_t flip);
} ac_hybrid_convolution_kernels;
AC_DECLARE_KERNEL(const ac_hybrid_convolution_kernels, ac_hybrid_convolvers);

extern const ac_implementation ac_hybrid_depthwise_cpu, ac_hybrid_convolution_cpu,
    ac_hybrid_convolution_cl;
