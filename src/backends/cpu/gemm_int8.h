/* The 8-bit matrix product behind quantised GEMM, fully connected and convolution:
 *
 *     sums = (A - its zero point) x (B - its zero point) + bias
 *
 * stored as S32, or requantised to bytes. B is packed once, as signed bytes, and all that A's zero
 * point adds goes into the bias. Each row of A is a list of pointers to segments of equal length;
 * a few rows at a time are gathered in the form that the kernel multiplies fastest. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/quantization.h"

/* One kernel call: a block of gathered rows times one panel of B. */
typedef struct ac_gemm_int8_block {
    const void *a; /* [rows rounded up to whole tiles][depth] */
    size_t rows, columns, depth;
    const int32_t *row_terms; /* what B's zero point adds to each row, or NULL */

    const int8_t *panel;      /* [depth / group][panel_columns][group] */
    const int32_t *bias;      /* [panel_columns] */
    const float *multipliers; /* the same, or NULL to store the sums */
    ac_output_range range;
    void *dst;
    size_t dst_stride; /* in bytes */
} ac_gemm_int8_block;

typedef struct ac_gemm_int8_kernel {
    void (*multiply)(const ac_gemm_int8_block *block);

    /* Copies bytes, each XORed with `flip`, as the kernel's values. It may write a vector more. */
    void (*gather)(void *values, const uint8_t *bytes, size_t count, uint8_t flip);
    int32_t (*sum)(const void *values, size_t count);

    int tile_rows, panel_columns;
    int group, depth_step; /* the depth is padded with zeros to a multiple of the latter */
    int value_size;        /* of A: 1, or 2 if it is widened */
    bool is_unsigned;      /* A's values are */
} ac_gemm_int8_kernel;
AC_DECLARE_KERNEL(const ac_gemm_int8_kernel, ac_gemm_int8);
extern const ac_gemm_int8_kernel ac_gemm_int8_byte_dot; /* see ac_isa_has_byte_dot() */

typedef struct ac_gemm_int8 {
    /* The problem: `batches` products, each with its own B. */
    int64_t batches, rows, columns, segments, segment_length;

    /* The plan. */
    const ac_gemm_int8_kernel *kernel;
    int64_t depth, block_rows, panels;
    size_t panel_bytes, packed_offset, values_offset, terms_offset;
    uint8_t a_flip, b_flip;             /* 128 turns signed bytes into unsigned ones, and back */
    int32_t a_zero_point, b_zero_point; /* after that */
} ac_gemm_int8;

/* Completes the plan, and adds its needs to the call's packed and thread scratch memory. */
void ac_gemm_int8_plan(ac_call *call, ac_gemm_int8 *gemm, const ac_tensor_info *a,
                       const ac_tensor_info *b);

/* A column of B, as it is given. The depth is three nested axes, outermost first. */
typedef struct ac_int8_column {
    const uint8_t *data;
    int64_t sizes[3];
    size_t strides[3];
    int32_t bias;
    float multiplier;
} ac_int8_column;

/* Columns are numbered through all batches. */
void ac_gemm_int8_pack(const ac_call *call, const ac_gemm_int8 *gemm,
                       ac_int8_column (*column_at)(const ac_call *call, int64_t column));

typedef struct ac_gemm_int8_job {
    /* Fills in the segments of `count` rows: row r's segment s at [r * segments + s]. */
    void (*locate)(const ac_call *call, int64_t batch, int64_t first, int64_t count,
                   const uint8_t **pointers);
    void *dst; /* each row has the columns of all batches */
    size_t dst_stride;
    const ac_output_range *range; /* NULL for S32 */
} ac_gemm_int8_job;

void ac_gemm_int8_run(const ac_call *call, const ac_gemm_int8 *gemm, const ac_gemm_int8_job *job);
