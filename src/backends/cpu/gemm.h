/* The F32 matrix product behind GEMM, fully connected and convolution:
 *
 *     dst = activation(A x B + bias + addend)
 *
 * B is packed once. A is never copied: each of its rows is a list of pointers to segments of equal
 * length, so a convolution points at its input's pixels where they lie. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/activation.h"
#include "core/loop.h"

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

    uintptr_t upcoming; /* memory to prefetch meanwhile, which need not exist */
    size_t upcoming_bytes;
    bool is_uncached; /* dst and the addend are worth prefetching too */
} ac_gemm_block;

typedef struct ac_gemm_kernel {
    void (*multiply)(const ac_gemm_block *block);
    int lanes, tile_rows, panel_columns;
} ac_gemm_kernel;
AC_DECLARE_KERNEL(const ac_gemm_kernel, ac_gemm_f32);

typedef struct ac_gemm {
    /* The problem: `batches` products, each with its own B. */
    int64_t batches, rows, columns, segments, segment_length;
    int64_t patch_length;     /* floats of scratch memory that `locate` wants for each row */
    int64_t b_count;          /* if batches share their Bs; 0 means one each */
    int64_t panel_columns;    /* whole vectors; 0 leaves it to the plan */
    bool packs_while_running; /* B is in the job, and each thread packs the panel that it needs */

    /* The plan. */
    const ac_gemm_kernel *kernel;
    int64_t block_rows, block_depth, cached_result_bytes;
    bool caches_weights;
    size_t packed_offset, patch_offset, panel_offset;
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

/* Fills [depth][width] from the first `columns` of B, and zeros. The width is whole vectors. */
typedef void ac_gemm_packer(float *panel, size_t width, const ac_gemm_weights *b, size_t columns);
AC_DECLARE_KERNEL(ac_gemm_packer, ac_gemm_pack_f32);

/* A packed panel: its bias, and then its row for each step of the depth. */
typedef struct ac_gemm_panel {
    float *bias, *rows;
    int64_t columns, width; /* the latter in whole vectors */
} ac_gemm_panel;

/* `column` is a multiple of panel_columns. */
ac_gemm_panel ac_gemm_panel_at(const ac_call *call, const ac_gemm *gemm, int64_t batch,
                               int64_t column);

/* From value `first` of a bias, which may be NULL or absent. */
void ac_gemm_pack_bias(ac_gemm_panel panel, const ac_operand *bias, int64_t first);

/* Rows of floats, with strides in bytes. */
typedef struct ac_matrix {
    void *data;
    size_t row_stride, batch_stride;
} ac_matrix;

/* An operand with AC_STRIDES_MATRIX; no data if it is absent. */
ac_matrix ac_matrix_of(const ac_operand *operand);

void ac_activate_rows(const ac_call *call, ac_activation activation, ac_matrix values, int64_t rows,
                      int64_t columns);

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

    ac_gemm_weights b; /* if it is packed while running */

    /* Optional, in place of the batch strides: a row for each batch, with the offsets of dst, of a,
     * and of b if that is in the job, or else the number of the packed B. */
    const ac_loop *batches;
} ac_gemm_job;

void ac_gemm_run(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job);

/* For a task: some rows of one batch of the job, on the calling thread. */
void ac_gemm_run_rows(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job,
                      int64_t batch, int64_t begin, int64_t end, void *scratch);
