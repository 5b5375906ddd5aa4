/* How quantised depthwise convolution packs its weights, for each instruction set. */
#pragma once

#include "ops/neural/convolution/depthwise_int8.h"
#include "simd/byte_products.h"
#include "simd/requantize_bytes.h"

/* A tap is one column of a group of LINES lines, for U8_LANES channels. A channel has SLOTS values
 * in it. 16-bit weights are less their zero point; that of bytes needs products of its own. */
#if defined(SIMD_HAS_BYTE_DOT)
enum { LINES = 3, SLOTS = 4, KEEPS_ZERO_POINT = true };
typedef int8_t weight;
#elif defined(AC_SIMD_NEON)
enum { LINES = 1, SLOTS = 1, KEEPS_ZERO_POINT = false };
typedef int16_t weight;
#else
enum { LINES = 2, SLOTS = 2, KEEPS_ZERO_POINT = false };
typedef int16_t weight;
#endif
enum { PLANES = SLOTS * sizeof(weight), GROUPS_OF_THREE = (3 + LINES - 1) / LINES };

typedef struct tap {
    vs32 planes[PLANES];
} tap;

typedef struct block {
    vs32 biases[4];
    byte_multipliers multipliers;
    tap taps[]; /* [column][group] */
} block;

/* The last block overlaps the one before, where there is one. */
SIMD_INLINE size_t first_channel(size_t index, size_t channels)
{
    size_t first = index * U8_LANES;
    return first + U8_LANES > channels && index ? channels - U8_LANES : first;
}

/* One block of channels in a part. */
typedef struct pass {
    const ac_depthwise_int8 *layer;
    const ac_depthwise_int8_part *part;
    const block *packed;
    size_t first, channels;
    vu8 outside; /* zero points, as they lie in the input */
} pass;
