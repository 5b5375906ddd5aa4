#pragma once

#include "core/loop.h"
#include "ops/neural/softmax/softmax.h"
#include "ops/quantized_common/layer.h"

/* The state. The packed memory has an S32 weight, 2^30 x e^(-beta x scale x distance), for each
 * distance of a byte from the largest of its line. quantized_softmax.cl repeats the arithmetic. */
typedef struct ac_quantized_softmax {
    ac_loop lines; /* dst, then src */
    int64_t length;
    ptrdiff_t dst_step, src_step;
    bool logarithm;
    float factors[2]; /* in dst's steps: 1; or those of a distance and of 2^-24 octaves */
    ac_byte_code src, dst;
} ac_quantized_softmax;

const char *ac_plan_quantized_softmax(ac_call *call);
void ac_pack_softmax_weights(const ac_call *call);

/* Short lines lie side by side in a tile, which has a row for each place in them. */
enum { AC_SOFTMAX_TILE_LINES = AC_MAX_VECTOR_BYTES };

/* `values` has room for whole vectors of bytes. */
typedef struct ac_quantized_softmax_kernels {
    /* Returns the sum of the weights. The values become them, or for a logarithm the distances. */
    uint64_t (*weigh)(int32_t *values, const uint8_t *line, uint8_t largest, const int32_t *weights,
                      const ac_quantized_softmax *own);
    void (*scale)(uint8_t *line, const int32_t *values, float factor, float offset,
                  const ac_quantized_softmax *own);

    /* The same for each line of a tile, of at most 2^16 rows. */
    void (*weigh_tile)(int32_t *values, uint64_t *sums, const uint8_t *tile, const int32_t *weights,
                       const ac_quantized_softmax *own);
    void (*scale_tile)(uint8_t *tile, const int32_t *values, const float *factors,
                       const float *offsets, const ac_quantized_softmax *own);
} ac_quantized_softmax_kernels;
AC_DECLARE_KERNEL(const ac_quantized_softmax_kernels, ac_byte_softmax);

extern const ac_implementation ac_quantized_softmax_cpu, ac_quantized_softmax_cl;
