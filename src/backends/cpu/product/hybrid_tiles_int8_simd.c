/* The hybrid product for 8-bit weights with a scale and a zero point for each column. It has the
 * tiles of the 8-bit product, but learns the rows' zero points only when it runs:
 *
 *     sum of (a - za)(w - zw) = sum of a w  -  za x sum of (w - zw)  -  zw x sum of a
 */
#include "backends/cpu/dynamic_quantization_simd.h"
#include "backends/cpu/product/hybrid_simd.h"
#include "backends/cpu/product/int8_sums.h"

/* A `panel` follows this, and its biases are what a za of 1 adds. */
typedef struct header {
    _Alignas(panel) vf32 scales[VECTORS];
    vf32 biases[VECTORS];
    vs32 zero_points[VECTORS];
    bool has_zero_points; /* files often spell out that they are all 0 */
} header;

typedef struct row_scale {
    float scale;
    int32_t zero_point;
} row_scale;

static void pack_b(void *memory, const ac_product *product, const ac_product_weights *b,
                   int64_t first, int64_t columns)
{
    header *head = memset(memory, 0, sizeof *head);
    panel *weights = (panel *)(head + 1);
    ac_product bytes = {.depth = product->depth,
                        .padded_depth = product->padded_depth,
                        .a.zero_point = 1,
                        .b.flip = product->hybrid.is_signed ? 0 : 128};
    ac_product_weights values = *b;
    values.bias = NULL;
    AC_SIMD(ac_int8_pack_b)(weights, &bytes, &values, first, columns);
    ac_pack_bias(head->biases, sizeof(float), COLUMNS, b->bias, first, columns);
    for (int i = 0; i < columns; i++) {
        ac_hybrid_block column = ac_hybrid_block_in(b->scales, b->zero_points, 8, first + i, 0);
        int zero_point = column.zero_point;
        head->scales[i / F32_LANES][i % F32_LANES] = column.scale;
        head->zero_points[i / F32_LANES][i % F32_LANES] = zero_point;
        head->has_zero_points |= zero_point != 0;
        weights->biases[i / F32_LANES][i % F32_LANES] += (int32_t)product->depth * zero_point;
    }
}

/* Scratch memory has what the 8-bit product needs, and then the rows' scales. */
static size_t scales_offset(const ac_product *product, size_t rows)
{
    size_t bytes = AC_SIMD(ac_int8_a_bytes)(product, rows);
    return ac_reserve(&bytes, 0);
}

static size_t a_bytes(const ac_product *product, size_t rows)
{
    return ac_size_add(scales_offset(product, rows), rows * sizeof(row_scale));
}

static void prepare_a(ac_product_block *block, const ac_product *product, void *scratch)
{
    const ac_hybrid_format *format = &product->hybrid;
    const size_t depth = (size_t)product->depth, padded = (size_t)product->padded_depth;
    row_scale *scales = block->prepared = ac_advance(scratch, scales_offset(product, block->rows));
    for (size_t r = 0; r < block->rows; r++) {
        const float *row = ac_advance(block->a, r * block->a_stride);
        ac_dynamic_scale by = scale_for(format->rows, block->a_scale, row, depth);
        scales[r] = (row_scale){by.scale, by.zero_point - product->a.flip};
        quantize_floats(ac_advance(scratch, r * padded), row, depth, by, product->a.flip);
    }
    block->a = scratch;
    block->a_stride = padded;
    /* The row terms are then what a zw of 1 adds. */
    ac_product bytes = {.depth = product->depth,
                        .padded_depth = product->padded_depth,
                        .a.flip = product->a.flip,
                        .b.zero_point = format->has_zero_points};
    AC_SIMD(ac_int8_prepare_a)(block, &bytes, scratch);
}

SIMD_INLINE vs32 add_multiple(vs32 sums, vs32 values, int32_t factor)
{
    return (vs32)((vu32)sums + (vu32)values * (uint32_t)factor);
}

/* The sums start from the first row's zero point, which is usually that of all. */
typedef struct panel_work {
    ac_product_block block; /* as the 8-bit tiles read it, without the row terms */
    const header *head;
    const int32_t *row_terms;
    vs32 starts[VECTORS];
} panel_work;

SIMD_INLINE void finish_row(const panel_work *work, size_t row, vs32 *sums, int vectors)
{
    const row_scale *scales = work->block.prepared;
    int32_t beyond = scales[row].zero_point - scales[0].zero_point;
    if (__builtin_expect(beyond != 0, false)) {
        EACH (v, vectors)
            sums[v] = add_multiple(sums[v], ((const panel *)work->block.panel)->biases[v], beyond);
    }
    if (work->row_terms) {
        EACH (v, vectors)
            sums[v] = add_multiple(sums[v], work->head->zero_points[v], work->row_terms[row]);
    }
    vf32 values[VECTORS], scale = f32_splat(scales[row].scale);
    EACH (v, vectors)
        values[v] = f32_fma(work->head->biases[v], f32_from_s32(sums[v]),
                            f32_multiply(work->head->scales[v], scale));
    store_floats(&work->block, row, 0, values, vectors);
}

/* Whole tiles from `first` on; returns where they end. */
SIMD_INLINE size_t multiply_tiles(const panel_work *work, size_t first, prefetcher *ahead, int rows,
                                  int vectors, bool in_order)
{
    for (; first + rows <= work->block.rows; first += rows) {
        tile sums;
        start_tile(&sums, work->starts, rows, vectors, in_order);
        prefetch_results(&work->block, first, rows, vectors);
        add_depth(&sums, &work->block, first, ahead, rows, vectors, in_order);
        EACH (r, rows)
            finish_row(work, first + r, sums.at[r], vectors);
    }
    return first;
}

SIMD_INLINE void multiply_rows(const ac_product_block *block, bool in_order, int vectors)
{
    const header *head = block->panel;
    const panel *weights = (const panel *)(head + 1);
    panel_work work = {*block, head, .row_terms = head->has_zero_points ? block->row_terms : NULL};
    work.block.panel = weights;
    work.block.row_terms = NULL;
    EACH (v, vectors)
        work.starts[v] = weights->biases[v] * ((const row_scale *)block->prepared)->zero_point;
    prefetcher ahead = prefetcher_of_tiles(block, in_order);
    size_t done = multiply_tiles(&work, 0, &ahead, ROWS, vectors, in_order);
    if (!in_order)
        done = multiply_tiles(&work, done, NULL, 2, vectors, false);
    multiply_tiles(&work, done, in_order ? &ahead : NULL, 1, vectors, in_order);
}

static void multiply(const ac_product_block *block)
{
    WITH_VECTORS((int)block->columns, multiply_rows, block, false);
}

#ifdef IN_ORDER_CORE
static void multiply_in_order(const ac_product_block *block)
{
    WITH_VECTORS((int)block->columns, multiply_rows, block, true);
}
#endif

const ac_product_kernel AC_SIMD(ac_hybrid_bytes) = {
    INT8_KERNEL_FIELDS,
    .hybrid_kind = AC_HYBRID_BYTES,
    .header_bytes = sizeof(header) + sizeof(panel),
    .pack_b = pack_b,
    .prepare_a = prepare_a,
    .a_bytes = a_bytes,
};
