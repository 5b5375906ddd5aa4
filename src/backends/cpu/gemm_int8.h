/* The 8-bit matrix product behind quantised GEMM, fully connected and convolution:
 *
 *     sums = (A - its zero point) x (B - its zero point) + bias
 *
 * stored as S32, or requantised to bytes. B is packed once, as signed bytes, and all that A's zero
 * point adds goes into the bias. A is read where it lies if the kernel can; otherwise a block of
 * its rows at a time is gathered. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/quantization.h"

/* A column of B, as it is given. The depth is three nested axes, outermost first. */
typedef struct ac_int8_column {
    const uint8_t *data;
    int64_t sizes[3];
    size_t strides[3];
    int32_t bias;
    float multiplier;
} ac_int8_column;

/* What turns a tensor's bytes into a kernel's: 128 flips between signed and unsigned. */
typedef struct ac_int8_code {
    uint8_t flip;
    int32_t zero_point; /* after that */
} ac_int8_code;

ac_int8_code ac_int8_code_of(const ac_tensor_info *info, bool is_unsigned);

/* One kernel call: a block of rows times one panel of B. */
typedef struct ac_gemm_int8_block {
    const uint8_t *a;
    size_t rows, columns, depth;
    const int32_t *row_terms; /* what B's zero point adds to each row, or NULL */
    const void *panel;
    const ac_output_range *range; /* NULL to store the sums */
    uint8_t *dst;
    size_t a_stride, dst_stride; /* in bytes */
    size_t upcoming_bytes;       /* to prefetch behind the panel; they need not exist */
} ac_gemm_int8_block;

/* Runs of `length` bytes, along two axes. The inner axis, the second, should be the longer. */
typedef struct ac_int8_runs {
    const uint8_t *src;
    uint8_t *dst;
    size_t length, counts[2], src_strides[2], dst_strides[2];
} ac_int8_runs;

typedef struct ac_gemm_int8 ac_gemm_int8;

enum { AC_MAX_INT8_PANEL_COLUMNS = AC_MAX_VECTOR_BYTES };

typedef struct ac_gemm_int8_kernel {
    const char *name;
    void (*multiply)(const ac_gemm_int8_block *block);
    void (*pack)(void *panel, const ac_gemm_int8 *gemm, const ac_int8_column *columns, int count);
    void (*copy)(const ac_int8_runs *runs, uint8_t flip);

    /* The sum of the first `length` bytes of each of the block's rows, times a factor. */
    void (*sum_rows)(int32_t *terms, const ac_gemm_int8_block *block, size_t length,
                     int32_t factor);

    /* NULL if it multiplies bytes. It may write two vectors more. */
    void (*widen)(int16_t *values, const uint8_t *bytes, size_t count);

    int tile_rows, panel_columns;
    int column_step, depth_step; /* a panel is padded with zeros to multiples of these */
    int header_bytes;            /* of a panel */
    bool is_unsigned;            /* A is */
} ac_gemm_int8_kernel;

struct ac_gemm_int8 {
    /* The problem: `batches` products, each with its own B. */
    int64_t batches, rows, columns, length;

    /* The plan. */
    const ac_gemm_int8_kernel *kernel;
    int64_t depth; /* the length, padded */
    int64_t block_rows, panel_columns, panels;
    size_t panel_bytes, packed_offset, held_offset, rows_offset, wide_offset, terms_offset;
    ac_int8_code a, b;
};

const ac_gemm_int8_kernel *ac_gemm_int8_kernel_for(const ac_call *call);

/* Completes the plan, and adds its needs to the call's packed and thread scratch memory. */
void ac_gemm_int8_plan(ac_call *call, ac_gemm_int8 *gemm, const ac_tensor_info *a,
                       const ac_tensor_info *b);

/* Columns are numbered through all batches. Those of a batch have the same sizes and strides. */
void ac_gemm_int8_pack(const ac_call *call, const ac_gemm_int8 *gemm,
                       ac_int8_column (*column_at)(const ac_call *call, int64_t column));

typedef struct ac_gemm_int8_job {
    /* Writes `count` rows of A, `depth` bytes apart, with the two calls below. NULL if A is the
     * plain matrix `a`. */
    void (*gather)(const ac_call *call, int64_t batch, int64_t first, int64_t count, uint8_t *rows);

    /* In both, each row has the values of all batches. */
    const uint8_t *a;
    uint8_t *dst;
    size_t a_stride, dst_stride;
    const ac_output_range *range; /* NULL for S32 */
} ac_gemm_int8_job;

void ac_gemm_int8_run(const ac_call *call, const ac_gemm_int8 *gemm, const ac_gemm_int8_job *job);

/* For `gather`: copies from A, and fills whole rows with its zero point. */
void ac_gemm_int8_copy(const ac_gemm_int8 *gemm, const ac_int8_runs *runs);
void ac_gemm_int8_clear(const ac_gemm_int8 *gemm, uint8_t *rows, int64_t count);
