/* What a kernel of the matrix product provides. kernels.c lists them all, and product.h is how
 * functions use them.
 *
 * B is cut into panels of columns. A packed panel has the kernel's header, a row of biases, and a
 * row for each step of the depth; each row is padded to a multiple of `column_step`. */
#pragma once

#include "backends/cpu/cpu.h"
#include "backends/cpu/product/sme2.h"
#include "core/quantization.h"

struct ac_dynamic_scale;

/* One kernel call: some rows of A times one panel of B, over one run of the depth. */
typedef struct ac_product_block {
    size_t rows, columns;
    size_t segments, offset,
        length; /* the run: `length` values of each segment, from `offset` on */

    /* A, for a kernel without `prepare_a`: row r's segment s is at [s * pointer_stride + r]. */
    const void *const *pointers;
    size_t pointer_stride;
    const void *skipped; /* or NULL: a segment of zeros, which a tile need not multiply */

    /* A, as `prepare_a` left it. */
    const uint8_t *a;
    size_t a_stride;
    const int32_t *row_terms; /* what B's zero point adds to each row, or NULL */

    const struct ac_dynamic_scale *a_scale; /* the job's */
    void *prepared;                         /* what else a hybrid kernel's `prepare_a` left */

    const void *transposed; /* NULL, or all of A for SME2; then the run is the whole depth */

    const void *panel;  /* its header if it has one, or else the run's first row */
    const void *bias;   /* or NULL */
    const void *addend; /* NULL, dst itself, or apart from dst */
    void *dst;
    size_t addend_stride, dst_stride; /* in bytes */
    float scale;                      /* unless the kernel applied it while packing */
    float low, high;                  /* bounds of a float result */
    const ac_output_range *range;     /* of a quantised one; NULL to store the S32 sums */

    /* For a kernel that keeps totals between its runs: [rows][padded columns]. */
    void *totals;
    bool is_first, is_last;

    uintptr_t upcoming; /* memory to prefetch meanwhile, which need not exist */
    size_t upcoming_bytes;
    bool is_uncached; /* dst and the addend are worth prefetching too */
} ac_product_block;

/* Where B's values are, in bytes. The depth is up to three nested axes, outermost first. */
typedef struct ac_product_weights {
    const void *data;
    size_t batch_stride, column_stride, depth_strides[3];
    int64_t depth_sizes[3];
    const ac_operand *bias; /* [batches x columns]; NULL or absent for none */

    /* To requantise: B's info, for its scales, and those of A and the result. */
    const ac_tensor_info *info;
    float a_scale, dst_scale;

    /* Of a hybrid product, as hybrid_fully_connected takes them, for batches x columns. The zero
     * points may be NULL or absent. */
    const ac_operand *scales, *zero_points;
} ac_product_weights;

/* Runs of `length` bytes, along two axes. The inner axis, the second, should be the longer. */
typedef struct ac_product_runs {
    const uint8_t *src;
    uint8_t *dst;
    size_t length, counts[2], src_strides[2], dst_strides[2];
} ac_product_runs;

struct ac_product;
typedef void ac_tile_code(const ac_product_block *block);

/* The kernels of hybrid products, whose results are F32. */
typedef enum ac_hybrid_kind {
    AC_HYBRID_BYTES,   /* 8 bits with a scale for each column, and sums that are exact */
    AC_HYBRID_NIBBLES, /* any other weights, times quantised rows */
    AC_HYBRID_FLOATS,  /* any weights, times F32 rows */
} ac_hybrid_kind;

typedef struct ac_product_kernel {
    ac_data_type type;          /* of A; QASYMM8 and QASYMM8_SIGNED each take the other too */
    ac_hybrid_kind hybrid_kind; /* if it is one of those */
    bool is_slow_in_order;      /* so not for a context that works on such cores */
    int tile_rows, panel_columns;
    int column_step, depth_step;  /* a panel is padded with zeros to these powers of two */
    int header_bytes, bias_bytes; /* the latter for each column */
    int a_value_bytes;            /* as `prepare_a` leaves them */
    int longest_run;              /* of the depth; 0 for all of it */
    int total_bytes; /* of a value between runs; with 0, each run but the first adds to dst */

    /* Optional: what follows the header, where that is not a byte or a float for each weight. */
    size_t (*weight_bytes)(const struct ac_product *product);
    const struct ac_block_shape *block_shape; /* of a kernel with the panels of hybrid.h */

    /* Fills a panel. `b` starts at its first column, which is number `first` through all batches.
     */
    void (*pack_b)(void *panel, const struct ac_product *product, const ac_product_weights *b,
                   int64_t first, int64_t columns);

    /* For a kernel that does not read A through pointers: gets a block's rows ready, in scratch
     * memory of `a_bytes`. They lie at block->a, which is the start of that memory if
     * `copy_a` has gathered them there. */
    void (*prepare_a)(ac_product_block *block, const struct ac_product *product, void *scratch);
    size_t (*a_bytes)(const struct ac_product *product, size_t rows);
    void (*copy_a)(const ac_product_runs *runs, uint8_t flip);

    /* All read the same packed layout, so cores of several kinds share a job. A kind that has no
     * code of its own takes the first. */
    ac_tile_code *multiply[AC_CORE_KINDS];
    ac_tile_code *multiply_transposed; /* on SME2, or NULL */
} ac_product_kernel;

/* Whether all of a tile's rows have the block's segment of zeros, as dilated taps often do. */
static inline bool ac_skips_segment(const ac_product_block *block, size_t segment, size_t first,
                                    int rows)
{
    if (__builtin_expect(!block->skipped, true))
        return false;
    for (int r = 0; r < rows; r++)
        if (block->pointers[segment * block->pointer_stride + first + r] != block->skipped)
            return false;
    return true;
}

/* What all types have in common. */
static inline ac_sme2_product ac_sme2_product_of(const ac_product_block *block)
{
    return (ac_sme2_product){
        .transposed = block->transposed,
        .b = block->panel,
        .bias = block->bias,
        .addend = block->addend,
        .dst = block->dst,
        .rows = block->rows,
        .columns = block->columns,
        .segments = block->segments,
        .length = block->length,
        .addend_stride = block->addend_stride,
        .dst_stride = block->dst_stride,
        .scale = &block->scale,
        .low = &block->low,
        .high = &block->high,
        .row_terms = block->row_terms,
    };
}

/* For the calling thread's core. It may ask the system, so ask once for each range of work. */
static inline ac_tile_code *ac_tile_code_here(const ac_call *call, const ac_product_kernel *kernel)
{
    ac_tile_code *own = kernel->multiply[ac_core_kind_of_caller(call)];
    return own ? own : kernel->multiply[0];
}

/* The best for A's type that the call may use, or NULL. It adds to the call's extensions. */
const ac_product_kernel *ac_product_kernel_for(ac_call *call, ac_data_type type);

const ac_product_kernel *ac_hybrid_kernel_for(ac_call *call, ac_hybrid_kind kind);

/* Winograd, direct and depthwise convolution build on F32's packer and its tiles.
 * The packer fills [depth][width], which is whole vectors, from `columns` of B and zeros. */
typedef void ac_f32_packer(float *rows, size_t width, const ac_product_weights *b, size_t columns,
                           float scale);
AC_DECLARE_KERNEL(ac_f32_packer, ac_pack_f32);
AC_DECLARE_KERNEL(const ac_product_kernel, ac_product_f32);

typedef void ac_f16_packer(uint16_t *rows, size_t width, const ac_product_weights *b,
                           size_t columns);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, ac_f16_packer, ac_pack_f16);
