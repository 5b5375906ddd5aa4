/* The F32 matrix product behind GEMM, fully connected and convolution:
 *
 *     dst = activation(A x B + bias + addend)
 *
 * B is packed once. A is never copied: each of its rows is a list of pointers to segments of equal
 * length, so a convolution points at its input's pixels where they lie. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/activation.h"

/* One kernel call: some rows of A times one panel of B, over part of the depth. */
typedef struct ac_gemm_block {
    const float *const *pointers; /* to row r's segment s at [s * pointer_stride + r] */
    size_t pointer_stride;
    size_t segments, offset, length; /* `length` values of each segment, from `offset` on */
    size_t rows, columns;

    const float *panel;  /* [depth][columns rounded up to whole vectors] */
    const float *bias;   /* as long as a row of the panel, or NULL */
    const float *addend; /* NULL, dst itself, or apart from dst */
    float *dst;
    size_t addend_stride, dst_stride; /* in floats */
    float low, high;                  /* bounds of the result */
} ac_gemm_block;

typedef struct ac_gemm_kernel {
    void (*multiply)(const ac_gemm_block *block);
    int lanes, tile_rows, panel_columns;
} ac_gemm_kernel;
AC_DECLARE_KERNEL(const ac_gemm_kernel, ac_gemm_f32);

typedef struct ac_gemm {
    /* The problem: `batches` products, each with its own B. */
    int64_t batches, rows, columns, segments, segment_length;
    int64_t patch_length; /* floats of scratch memory that `locate` wants for each row */

    /* The plan. */
    const ac_gemm_kernel *kernel;
    int64_t block_rows;
    size_t packed_offset, patch_offset;
} ac_gemm;

/* Completes the plan, and adds its needs to the call's packed and thread scratch memory. */
void ac_gemm_plan(ac_call *call, ac_gemm *gemm);

/* Where B's values are, in bytes. The depth is up to three nested axes, outermost first. */
typedef struct ac_gemm_weights {
    const void *data;
    size_t batch_stride, column_stride, depth_strides[3];
    int64_t depth_sizes[3];
    float scale;
    const ac_operand *bias; /* [batches x columns]; NULL or absent for none */
} ac_gemm_weights;

void ac_gemm_pack(const ac_call *call, const ac_gemm *gemm, const ac_gemm_weights *weights);

/* Rows of floats, with strides in bytes. */
typedef struct ac_matrix {
    void *data;
    size_t row_stride, batch_stride;
} ac_matrix;

/* An operand with AC_STRIDES_MATRIX; no data if it is absent. */
ac_matrix ac_matrix_of(const ac_operand *operand);

/* The rows of A that a block needs. */
typedef struct ac_gemm_rows {
    int64_t batch, first, count;
    const float **pointers; /* to fill: row r's segment s at [s * count + r] */
    float *patches;         /* patch_length floats for each row */
} ac_gemm_rows;

typedef struct ac_gemm_job {
    /* NULL if A is the plain matrix `a`, of one segment. */
    void (*locate)(const ac_call *call, const ac_gemm_rows *rows);
    ac_matrix a, addend, dst;
    ac_activation activation;
} ac_gemm_job;

void ac_gemm_run(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job);
