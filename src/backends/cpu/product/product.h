/* The matrix product behind GEMM, matmul, fully connected and convolution, for every type:
 *
 *     dst = activation(scale x A x B + bias + addend)
 *
 * A function fills in an ac_product and plans it, packs B once, and then runs jobs. The driver cuts
 * the work into blocks of rows and panels of columns that fit the caches, and shares those out.
 *
 * A is a plain matrix, or the windows of an image. Float kernels read each row through pointers to
 * its segments, so a convolution points at its pixels where they lie. Integer kernels read a plain
 * matrix in place if they can, and otherwise get a copy of one block at a time. They take the zero
 * points off, and store S32 sums or requantise them to bytes.
 *
 * A hybrid product has quantised weights and F32 results. Its kernels quantise each block of rows
 * as they get it ready, or leave the rows in F32 and dequantise the weights. */
#pragma once

#include <arm_compute/core/row_quantization.h>

#include "backends/cpu/elementwise.h"
#include "backends/cpu/product/kernel.h"
#include "core/loop.h"

typedef struct ac_hybrid_format {
    int bits;           /* of a weight: 4 or 8. Any other product has 0 */
    int64_t block_size; /* a multiple of 16, or at least the depth; 0 means the depth */
    bool is_signed, has_zero_points;
    ac_row_quantization rows;
} ac_hybrid_format;

typedef struct ac_product {
    /* The problem: `batches` products, each with its own B. The depth is that of all segments. */
    int64_t batches, rows, columns, depth;
    int64_t segments;      /* of equal length, in a row that is read through pointers; 0 means 1 */
    int64_t patch_length;  /* values of scratch memory that `locate` wants for each row */
    int64_t b_count;       /* if batches share their Bs; 0 means one each */
    int64_t panel_columns; /* 0 leaves it to the plan */
    float scale;           /* 0 means 1; a product with another has no bias */
    bool packs_while_running; /* B is in the job, and each thread packs the panel that it needs */
    ac_hybrid_format hybrid;

    /* The plan. */
    const ac_product_kernel *kernel;
    ac_int8_code a, b;
    int64_t value_bytes, padded_depth, panels, block_rows;
    int64_t run_segments, run_length; /* a run of the depth is whole segments, or a part of one */
    bool caches_weights, uses_sme2;
    size_t panel_bytes, b_bytes, packed_offset;
    size_t a_offset, patch_offset, totals_offset, panel_offset,
        transposed_offset; /* in a thread's scratch memory */
} ac_product;

/* Whether a product of these sizes, with so many bytes in a row of A, would run on SME2. */
bool ac_product_suits_sme2(const ac_call *call, int64_t rows, int64_t columns, int64_t row_bytes);

/* Completes the plan for factors of these types and quantisations, or returns why there is none. It
 * adds to the call's packed memory, and takes the start of its threads' scratch memory. */
const char *ac_product_plan(ac_call *call, ac_product *product, const ac_tensor_info *a,
                            const ac_tensor_info *b);

/* The same for a product whose `hybrid` is filled in. */
const char *ac_product_plan_hybrid(ac_call *call, ac_product *product);

void ac_product_pack(const ac_call *call, const ac_product *product, const ac_product_weights *b);

/* A matrix as B, with these strides in bytes. */
static inline ac_product_weights ac_product_matrix(const ac_product *product, const void *data,
                                                   size_t depth_stride, size_t column_stride)
{
    return (ac_product_weights){data, .column_stride = column_stride,
                                .depth_strides = {0, 0, depth_stride},
                                .depth_sizes = {1, 1, product->depth}};
}

/* A packed panel of F32 or F16: its bias, and then its row for each step of the depth. */
typedef struct ac_float_panel {
    void *bias, *rows;
    int64_t columns, width; /* the latter in whole vectors */
} ac_float_panel;

/* `column` is a multiple of panel_columns. */
ac_float_panel ac_float_panel_at(const ac_call *call, const ac_product *product, int64_t batch,
                                 int64_t column);

/* Fills `width` values with `columns` of a bias from `first` on, and zeros. It may be NULL or
 * absent. */
void ac_pack_bias(void *row, size_t value_bytes, int64_t width, const ac_operand *bias,
                  int64_t first, int64_t columns);

/* Strides are in bytes. */
typedef struct ac_matrix {
    void *data;
    size_t row_stride, batch_stride;
} ac_matrix;

/* An operand with AC_STRIDES_MATRIX; no data if it is absent. */
ac_matrix ac_matrix_of(const ac_operand *operand);

/* In place. The values are F16 if the call uses half arithmetic, and otherwise F32. */
void ac_activate_rows(const ac_call *call, ac_activation activation, ac_matrix values, int64_t rows,
                      int64_t columns);

/* Integer kernels take no addend, so this adds one to their bytes while those are in the cache. */
typedef struct ac_byte_adder {
    ac_elementwise_kernel *kernel;
    const void *params;
} ac_byte_adder;

void ac_add_byte_rows(ac_byte_adder adder, ac_matrix dst, ac_matrix addend, int64_t rows,
                      int64_t columns);

/* The rows of A that a block needs, and where `locate` puts them. */
typedef struct ac_product_rows {
    int64_t batch, first, count;
    const void **pointers; /* to row r's segment s, at [s * count + r]; or NULL ... */
    void *patches;         /* patch_length values for each row */
    uint8_t *copies;       /* ... and then `copy_a` puts the rows here, padded_depth apart */
    uint8_t zero;          /* what stands for 0 in those copies */
} ac_product_rows;

/* A part of dst whose sums are complete, and still in the cache. */
typedef struct ac_finished_part {
    int64_t first_row, rows;
    int64_t first_column, columns; /* counted through all batches */
} ac_finished_part;

typedef struct ac_finisher {
    void (*finish)(const void *argument, ac_finished_part part);
    const void *argument;
} ac_finisher;

typedef struct ac_product_job {
    /* NULL if A is the plain matrix `a`, of one segment. */
    void (*locate)(const ac_call *call, const ac_product_rows *rows);
    const void *skipped; /* or NULL: a segment of zeros that `locate` often points at */
    ac_matrix a, addend, dst;
    ac_activation activation;     /* of floats */
    const ac_output_range *range; /* of bytes; NULL for S32 */
    ac_byte_adder adder;          /* for an addend of bytes, which lies apart from dst */
    ac_finisher finisher;         /* optional, for S32 sums */

    const struct ac_dynamic_scale *a_scale; /* for AC_ROWS_BY_TENSOR */

    ac_product_weights b; /* if it is packed while running */

    /* Optional, in place of the batch strides: a row for each batch, with the offsets of dst, of a,
     * and of b if that is in the job, or else the number of the packed B. */
    const ac_loop *batches;
} ac_product_job;

void ac_product_run(const ac_call *call, const ac_product *product, const ac_product_job *job);

/* For a task: some rows of one batch of the job, on the calling thread. */
void ac_product_run_rows(const ac_call *call, const ac_product *product, const ac_product_job *job,
                         int64_t batch, int64_t begin, int64_t end, void *scratch);
