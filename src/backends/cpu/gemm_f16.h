/* The matrix product in half arithmetic, which reads A through row pointers as gemm.h's does:
 *
 *     dst = activation(scale x (A x B + bias) + addend) */
#pragma once

#include "backends/cpu/f16.h"
#include "backends/cpu/gemm.h"

enum { AC_GEMM_F16_LANES = 8, AC_GEMM_F16_PANEL = 4 * AC_GEMM_F16_LANES };

/* One kernel call: some rows of A times one panel of B, over one run of the depth. */
typedef struct ac_gemm_f16_run {
    const uint16_t *const *pointers; /* to row r's segment s at [s * rows + r] */
    size_t segments, offset, length; /* `length` values of each segment, from `offset` on */
    size_t rows, width;              /* the latter in whole vectors */
    const uint16_t *panel, *bias;    /* only the first run has a bias */

    float *totals; /* [rows][width], of the earlier runs */
    bool is_last;  /* and so uses what follows */

    const uint16_t *addend; /* NULL, dst itself, or apart from dst */
    uint16_t *dst;
    size_t addend_stride, dst_stride; /* in values */
    float scale, low, high;
} ac_gemm_f16_run;

typedef void ac_gemm_f16_kernel(const ac_gemm_f16_run *run);
AC_DECLARE_F16_KERNEL(ac_gemm_f16_kernel, ac_gemm_f16_multiply);

typedef struct ac_gemm_f16 {
    /* The problem, as in ac_gemm. */
    int64_t batches, rows, columns, segments, segment_length, patch_length;

    /* The plan. Offsets are into a thread's scratch memory. */
    int64_t block_rows;
    size_t patch_offset, totals_offset, edge_offset;
} ac_gemm_f16;

/* Adds its needs to the call's thread scratch memory, and returns the bytes of the packed Bs. */
size_t ac_gemm_f16_plan(ac_call *call, ac_gemm_f16 *gemm);

/* The weights' scale is left to the job. */
void ac_gemm_f16_pack(const ac_call *call, const ac_gemm_f16 *gemm, void *panels,
                      const ac_gemm_weights *b);

/* The rows of A that a block needs. */
typedef struct ac_gemm_f16_rows {
    int64_t batch, first, count;
    const uint16_t **pointers; /* to fill: row r's segment s at [s * count + r] */
    uint16_t *patches;         /* patch_length values for each row */
} ac_gemm_f16_rows;

typedef struct ac_gemm_f16_job {
    /* NULL if A is the plain matrix `a`, of one segment. */
    void (*locate)(const ac_call *call, const ac_gemm_f16_rows *rows);
    ac_matrix a, addend, dst;
    const void *panels;
    float scale; /* 0 means 1 */
    ac_activation activation;
} ac_gemm_f16_job;

void ac_gemm_f16_run_job(const ac_call *call, const ac_gemm_f16 *gemm, const ac_gemm_f16_job *job);
