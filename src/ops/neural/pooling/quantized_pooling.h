#pragma once

#include "ops/neural/pooling/pooling.h"
#include "ops/quantized_common/layer.h"

/* A sum of this many bytes fits in S32. */
enum { AC_MAX_POOLED_BYTES = 1 << 23 };

/* The packed memory is a float for each row of dst and then one for each column. Their product,
 * within these bounds, is the multiplier of a pixel. */
#define AC_LEAST_MULTIPLIER 0x1p-32f
#define AC_LARGEST_MULTIPLIER 0x1p19f
const char *ac_plan_pooling_factors(ac_call *call);
void ac_pack_pooling_factors(const ac_call *call);

/* A run of output pixels whose windows are alike. Steps are in bytes. */
typedef struct ac_byte_patches {
    const uint8_t *src, *src_end; /* what lies before the end may be read */
    uint8_t *dst;
    size_t pixels, src_step, dst_step;
    size_t rows, columns, row_step, column_step, channels;
    ac_byte_code from, to;
    float multiplier; /* of the sum or the extreme of the centred values */
} ac_byte_patches;

typedef enum ac_byte_fold { AC_BYTE_SUM, AC_BYTE_MAX, AC_BYTE_MIN, AC_BYTE_FOLDS } ac_byte_fold;

typedef struct ac_byte_pooling_kernels {
    void (*across[AC_BYTE_FOLDS])(const ac_byte_patches *patches);

    /* Along dense bytes, each XORed with `flip`. A sum has up to 128 vectors. */
    int32_t (*sum)(const uint8_t *bytes, size_t count, uint8_t flip);
    uint8_t (*largest)(const uint8_t *bytes, size_t count, uint8_t flip);

    /* Requantises the centred values of one pixel's channels, reading and writing whole vectors of
     * bytes. */
    void (*finish)(const int32_t *centered, const ac_byte_patches *patches);
} ac_byte_pooling_kernels;
AC_DECLARE_KERNEL(const ac_byte_pooling_kernels, ac_byte_pooling);

extern const ac_implementation ac_quantized_pooling_cpu, ac_quantized_pooling_cl;
