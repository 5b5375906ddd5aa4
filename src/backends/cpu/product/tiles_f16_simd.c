/* The register tiles of the matrix product in half arithmetic. */
#include "backends/cpu/f16.h"
#include "backends/cpu/product/pack_columns.h"
#include "backends/cpu/product/prefetch.h"
#include "simd/f16.h"
#include "simd/registers.h"

#include <math.h>

/* A panel of one vector needs taller tiles to keep the multipliers busy. */
enum { TILE_ROWS = 5, TALL_ROWS = 8, TILE_VECTORS = 4, PANEL_COLUMNS = TILE_VECTORS * F16_LANES };

typedef vf16 tile_sums[TALL_ROWS][TILE_VECTORS];

typedef vf16 in_order_sum;
#define IN_ORDER_PRODUCT "fmla %0.8h, %1.8h, %2.h"
#define IN_ORDER_LANES 4
#include "backends/cpu/product/in_order.h"

typedef struct tile {
    int rows, vectors; /* constants */
    size_t first;      /* row */
} tile;

#define EACH_SUM(t)                                                                                \
    EACH (r, (t).rows)                                                                             \
        EACH (v, (t).vectors)

/* `steps` of the depth: one, or as many as there are lanes. */
SIMD_INLINE void add_steps(tile_sums sums, tile t, const uint16_t *const *a, size_t k,
                           const uint16_t *b, int steps)
{
    vf16 a_values[TALL_ROWS];
    EACH (r, t.rows)
        a_values[r] = steps == 1 ? (vf16)vld1q_dup_u16(a[r] + k) : f16_load(a[r] + k);
    EACH (i, steps * t.vectors) {
        int v = i % t.vectors;
        vf16 b_values = f16_load(b + i * F16_LANES);
        EACH (r, t.rows)
            sums[r][v] = f16_fma_lane(sums[r][v], b_values, a_values[r], i / t.vectors);
    }
}

/* Adds the run to those before it in F32. After the last, the sums are the scaled totals. */
SIMD_INLINE void add_to_totals(tile_sums sums, tile t, const ac_product_block *run, bool is_first,
                               bool is_last)
{
    float *totals = (float *)run->totals + t.first * t.vectors * F16_LANES;
    vf32 scale = f32_splat(run->scale);
    EACH_SUM (t) {
        float *own = totals + (r * t.vectors + v) * F16_LANES;
        vf32 low = f16_widen_low(sums[r][v]), high = f16_widen_high(sums[r][v]);
        if (!is_first) {
            low += f32_load(own);
            high += f32_load(own + F32_LANES);
        }
        if (is_last) {
            sums[r][v] = f16_narrow(low * scale, high * scale);
        } else {
            f32_store(own, low);
            f32_store(own + F32_LANES, high);
        }
    }
}

SIMD_INLINE void finish(tile_sums sums, tile t, const ac_product_block *run)
{
    if (run->addend) {
        const uint16_t *addend = ac_advance(run->addend, t.first * run->addend_stride);
        EACH_SUM (t)
            sums[r][v] += f16_load((const uint16_t *)ac_advance(addend, r * run->addend_stride) +
                                   v * F16_LANES);
    }
    if (run->low != -INFINITY) {
        EACH_SUM (t)
            sums[r][v] = vmaxq_f16(sums[r][v], f16_splat(run->low));
    }
    if (run->high != INFINITY) {
        EACH_SUM (t)
            sums[r][v] = vminq_f16(sums[r][v], f16_splat(run->high));
    }
    uint16_t *dst = ac_advance(run->dst, t.first * run->dst_stride);
    EACH_SUM (t)
        f16_store((uint16_t *)ac_advance(dst, r * run->dst_stride) + v * F16_LANES, sums[r][v]);
}

SIMD_INLINE void multiply_tile(const ac_product_block *run, prefetcher *ahead, size_t first,
                               int rows, int vectors, ac_core_kind core)
{
    static const uint16_t zeros[PANEL_COLUMNS];
    const uint16_t *bias = run->bias ? run->bias : zeros;
    SIMD_FORGET(first); /* or each address of a tile gets a counter of its own, on the stack */
    const tile t = {.rows = rows, .vectors = vectors, .first = first};
    tile_sums sums;
    EACH_SUM (t)
        sums[r][v] = f16_load(bias + v * F16_LANES);
    if (run->is_last)
        prefetch_results(run, first, rows, vectors);

    const size_t width = (size_t)vectors * F16_LANES, end = run->offset + run->length;
    const uint16_t *b = run->panel;
    for (size_t segment = 0; segment < run->segments; segment++) {
        if (ac_skips_segment(run, segment, first, rows)) {
            b += run->length * width;
            continue;
        }
        const uint16_t *a[TALL_ROWS];
        EACH (r, rows)
            a[r] = run->pointers[segment * run->pointer_stride + first + r];
        size_t k = run->offset;
        size_t done = add_in_order(sums, (const void *const *)a, k * sizeof **a,
                                   run->length * sizeof **a, b, ahead, rows, vectors, core);
        k += done, b += done * width;
        for (; core == AC_CORE_OUT_OF_ORDER && k + F16_LANES <= end;
             k += F16_LANES, b += F16_LANES * width) {
            prefetch(ahead);
            add_steps(sums, t, a, k, b, F16_LANES);
        }
        for (; k < end; k++, b += width)
            add_steps(sums, t, a, k, b, 1);
    }

    if (!run->is_last && run->is_first)
        add_to_totals(sums, t, run, true, false);
    else if (!run->is_last)
        add_to_totals(sums, t, run, false, false);
    else if (!run->is_first)
        add_to_totals(sums, t, run, false, true);
    else if (run->scale != 1)
        add_to_totals(sums, t, run, true, true);
    if (run->is_last)
        finish(sums, t, run);
}

SIMD_INLINE void multiply_rows(const ac_product_block *shared, int vectors, ac_core_kind core)
{
    const ac_product_block run = *shared; /* a copy that no store can change */
    const int rows = vectors == 1 ? TALL_ROWS : TILE_ROWS;
    size_t steps = run.length / (core == AC_CORE_OUT_OF_ORDER ? F16_LANES : IN_ORDER_LANES);
    prefetcher ahead = prefetcher_of(&run, (run.rows + rows - 1) / rows * run.segments * steps);
    size_t row = 0;
    for (; row + rows <= rows_for_whole_tiles(run.rows, rows); row += rows)
        multiply_tile(&run, &ahead, row, rows, vectors, core);
    for (; row + 4 <= run.rows; row += 4)
        multiply_tile(&run, &ahead, row, 4, vectors, core);
    for (; row + 2 <= run.rows; row += 2)
        multiply_tile(&run, &ahead, row, 2, vectors, AC_CORE_OUT_OF_ORDER);
    if (row < run.rows)
        multiply_tile(&run, &ahead, row, 1, vectors, AC_CORE_OUT_OF_ORDER);
}

SIMD_INLINE void multiply_whole_vectors(const ac_product_block *run, ac_core_kind core)
{
    switch ((run->columns + F16_LANES - 1) / F16_LANES) {
    case 1: multiply_rows(run, 1, core); break;
    case 2: multiply_rows(run, 2, core); break;
    case 3: multiply_rows(run, 3, core); break;
    default: multiply_rows(run, TILE_VECTORS, core);
    }
}

/* Tiles store whole vectors, so this is for the last run of a panel that ends within one. */
static void multiply_through_buffer(const ac_product_block *run, ac_tile_code *multiply)
{
    enum { BUFFER_ROWS = TALL_ROWS * TILE_ROWS };
    uint16_t buffer[BUFFER_ROWS][PANEL_COLUMNS] = {0};
    size_t bytes = run->columns * sizeof **buffer;
    ac_product_block part = *run;
    part.columns = (size_t)ac_round_up((int64_t)run->columns, F16_LANES);
    part.dst = buffer;
    part.addend = run->addend ? buffer : NULL;
    part.dst_stride = part.addend_stride = sizeof *buffer;
    for (size_t first = 0; first < run->rows; first += BUFFER_ROWS) {
        part.pointers = run->pointers + first;
        part.totals = (float *)run->totals + first * part.columns;
        part.rows = run->rows - first < BUFFER_ROWS ? run->rows - first : BUFFER_ROWS;
        for (size_t r = 0; run->addend && r < part.rows; r++)
            memcpy(buffer[r], ac_advance(run->addend, (first + r) * run->addend_stride), bytes);
        multiply(&part);
        for (size_t r = 0; r < part.rows; r++)
            memcpy(ac_advance(run->dst, (first + r) * run->dst_stride), buffer[r], bytes);
    }
}

#define TILE_CODE(name, core)                                                                      \
    static void name(const ac_product_block *run)                                                  \
    {                                                                                              \
        if (!run->is_last || run->columns % F16_LANES == 0)                                        \
            multiply_whole_vectors(run, core);                                                     \
        else                                                                                       \
            multiply_through_buffer(run, name);                                                    \
    }

TILE_CODE(multiply, AC_CORE_OUT_OF_ORDER)
TILE_CODE(multiply_on_a55, AC_CORE_A55)

static void multiply_transposed(const ac_product_block *block)
{
    ac_sme2_product product = ac_sme2_product_of(block);
    product.b_stride = (size_t)ac_round_up((int64_t)block->columns, F16_LANES) * sizeof(uint16_t);
    for (size_t first = 0; first < block->columns; first += AC_SME2_COLUMNS) {
        ptrdiff_t offset = (ptrdiff_t)(first * sizeof(uint16_t));
        product.columns = (size_t)ac_min((int64_t)(block->columns - first), AC_SME2_COLUMNS);
        product.b = ac_advance(block->panel, offset);
        product.bias = ac_advance(block->bias, offset);
        product.addend = block->addend ? ac_advance(block->addend, offset) : NULL;
        product.dst = ac_advance(block->dst, offset);
        ac_sme2_multiply_f16(&product);
    }
}

void AC_SIMD(ac_pack_f16)(uint16_t *rows, size_t width, const ac_product_weights *b, size_t columns)
{
    size_t depth = (size_t)(b->depth_sizes[0] * b->depth_sizes[1] * b->depth_sizes[2]);
    ac_product_weights part = *b;
    for (size_t first = 0; first < columns; first += PANEL_COLUMNS) {
        part.data = ac_advance(b->data, first * b->column_stride);
        size_t count = columns - first < PANEL_COLUMNS ? columns - first : PANEL_COLUMNS;
        pack_columns(rows + first, width, &part, count, sizeof *rows);
    }
    for (size_t k = 0; columns < width && k < depth; k++)
        memset(rows + k * width + columns, 0, (width - columns) * sizeof *rows);
}

static void pack_b(void *panel, const ac_product *product, const ac_product_weights *b,
                   int64_t first, int64_t columns)
{
    (void)product, (void)first;
    size_t width = (size_t)ac_round_up(columns, F16_LANES);
    AC_SIMD(ac_pack_f16)((uint16_t *)panel + width, width, b, (size_t)columns);
}

const ac_product_kernel AC_SIMD(ac_product_f16) = {
    .type = AC_TYPE_F16,
    .tile_rows = TILE_ROWS,
    .panel_columns = PANEL_COLUMNS,
    .column_step = F16_LANES,
    .bias_bytes = sizeof(uint16_t),
    .longest_run = AC_F16_RUN,
    .total_bytes = sizeof(float),
    .pack_b = pack_b,
    .multiply = {multiply, [AC_CORE_A55] = multiply_on_a55},
    .multiply_transposed = multiply_transposed,
};
