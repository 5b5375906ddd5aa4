/* The register tiles of the matrix product in F32. */
#include "backends/cpu/product/prefetch.h"
#include "simd/registers.h"

#include <math.h>

/* Sums, and the vectors of A and B in flight, must fit in the registers. */
#if defined(AC_SIMD_NEON)
enum { TILE_ROWS = SIMD_REGISTERS == 32 ? 5 : 4, TILE_VECTORS = SIMD_REGISTERS / 8 };
#else
enum { TILE_ROWS = 6, TILE_VECTORS = SIMD_REGISTERS / 8 };
#endif
enum { PANEL_COLUMNS = TILE_VECTORS * F32_LANES };

/* Panels of one or two vectors need taller tiles to keep the multipliers busy. */
enum { TALL_ROWS = SIMD_REGISTERS == 32 ? 8 : TILE_ROWS };

typedef vf32 tile_sums[TALL_ROWS][TILE_VECTORS];

#if defined(AC_SIMD_NEON) && defined(__aarch64__)
typedef vf32 in_order_sum;
#define IN_ORDER_PRODUCT "fmla %0.4s, %1.4s, %2.s"
#define IN_ORDER_LANES 2
#include "backends/cpu/product/in_order.h"
#elif defined(AC_SIMD_NEON)
#include "backends/cpu/product/armv7_tile.h"
#endif

SIMD_INLINE size_t lanes_in(const ac_product_block *block, int vector, int vectors)
{
    return SIMD_MASKS_TAILS && vector == vectors - 1 ? block->columns - vector * F32_LANES
                                                     : F32_LANES;
}

SIMD_INLINE void start_sums(tile_sums sums, const ac_product_block *block, size_t first, int rows,
                            int vectors)
{
    EACH (v, vectors) {
        vf32 bias =
            block->bias ? f32_load((const float *)block->bias + v * F32_LANES) : f32_splat(0);
        EACH (r, rows)
            sums[r][v] = bias;
    }
    if (!block->addend)
        return;
    EACH (r, rows) {
        const float *addend = ac_advance(block->addend, (first + r) * block->addend_stride);
        EACH (v, vectors)
            sums[r][v] = f32_add(
                sums[r][v], f32_load_first(addend + v * F32_LANES, lanes_in(block, v, vectors)));
    }
}

SIMD_INLINE void add_step(tile_sums sums, const float *const *a, size_t k, const float *b, int rows,
                          int vectors)
{
    vf32 b_row[TILE_VECTORS];
    EACH (v, vectors)
        b_row[v] = f32_load(b + v * F32_LANES);
    EACH (r, rows) {
        vf32 a_value = f32_splat(a[r][k]);
        EACH (v, vectors)
            sums[r][v] = f32_fma(sums[r][v], a_value, b_row[v]);
    }
}

#ifdef SIMD_HAS_FMA_LANE
SIMD_INLINE void add_four_steps(tile_sums sums, const float *const *a, size_t k, const float *b,
                                int rows, int vectors)
{
    vf32 a_values[TALL_ROWS];
    EACH (r, rows)
        a_values[r] = f32_load(a[r] + k);
    EACH (step, 4) {
        vf32 early[TILE_VECTORS]; /* few rows have no products to hide a load behind */
        EACH (v, (rows <= 2) * vectors)
            early[v] = f32_held(f32_load(b + (step * vectors + v) * F32_LANES));
        EACH (v, vectors) {
            vf32 b_values = rows <= 2 ? early[v] : f32_load(b + (step * vectors + v) * F32_LANES);
            EACH (r, rows)
                sums[r][v] = f32_fma_lane(sums[r][v], b_values, a_values[r], step);
        }
    }
}
#endif

SIMD_INLINE void multiply_tile(const ac_product_block *block, prefetcher *ahead, size_t first,
                               int rows, int vectors, ac_core_kind core)
{
    (void)core;
    tile_sums sums;
    start_sums(sums, block, first, rows, vectors);
    prefetch_results(block, first, rows, vectors);

    const size_t width = (size_t)vectors * F32_LANES, end = block->offset + block->length;
    const float *b = block->panel;
    for (size_t segment = 0; segment < block->segments; segment++) {
        if (ac_skips_segment(block, segment, first, rows)) {
            b += block->length * width;
            continue;
        }
        const float *a[TALL_ROWS];
        EACH (r, rows)
            a[r] = block->pointers[segment * block->pointer_stride + first + r];
        size_t k = block->offset;
#ifdef IN_ORDER_LANES
        size_t done = add_in_order(sums, (const void *const *)a, k * sizeof **a,
                                   block->length * sizeof **a, b, ahead, rows, vectors, core);
        k += done, b += done * width;
#elif defined(AC_SIMD_NEON)
        if (rows == TILE_ROWS && vectors == TILE_VECTORS) {
            size_t done = add_on_armv7(sums, a, k, block->length, b, ahead);
            k += done, b += done * width;
            if (k + 4 <= end)
                __builtin_unreachable();
        }
#endif
#ifdef SIMD_HAS_FMA_LANE
        for (; core == AC_CORE_OUT_OF_ORDER && k + 4 <= end; k += 4, b += 4 * width) {
            prefetch(ahead);
            add_four_steps(sums, a, k, b, rows, vectors);
        }
#endif
        for (; k < end; k++, b += width) {
            prefetch(ahead);
            add_step(sums, a, k, b, rows, vectors);
        }
    }

    if (block->low != -INFINITY || block->high != INFINITY) {
        vf32 low = f32_splat(block->low), high = f32_splat(block->high);
        EACH (i, rows * vectors)
            sums[i / vectors][i % vectors] = f32_clamp(sums[i / vectors][i % vectors], low, high);
    }
    float *dst = ac_advance(block->dst, first * block->dst_stride);
    size_t dst_stride = block->dst_stride;
    EACH (r, rows) {
        EACH (v, vectors)
            f32_store_first((float *)ac_advance(dst, r * dst_stride) + v * F32_LANES, sums[r][v],
                            lanes_in(block, v, vectors));
    }
}

SIMD_INLINE void multiply_rows(const ac_product_block *shared, int vectors, ac_core_kind core)
{
    const ac_product_block block = *shared; /* a copy that no store can change */
    const int rows = vectors <= 2 ? TALL_ROWS : TILE_ROWS;
    size_t steps = (block.rows + rows - 1) / rows * block.segments * block.length;
#ifdef SIMD_HAS_FMA_LANE
    steps /= core == AC_CORE_OUT_OF_ORDER ? 4 : 2;
#endif
    prefetcher ahead = prefetcher_of(&block, steps);

    size_t row = 0, most = block.rows;
#ifdef IN_ORDER_LANES
    most = rows_for_whole_tiles(block.rows, rows);
#endif
    for (; row + rows <= most; row += rows)
        multiply_tile(&block, &ahead, row, rows, vectors, core);
    for (; rows > 4 && row + 4 <= block.rows; row += 4)
        multiply_tile(&block, &ahead, row, 4, vectors, vectors > 1 ? core : AC_CORE_OUT_OF_ORDER);
    for (; row + 2 <= block.rows; row += 2)
        multiply_tile(&block, &ahead, row, 2, vectors, AC_CORE_OUT_OF_ORDER);
    if (row < block.rows)
        multiply_tile(&block, &ahead, row, 1, vectors, AC_CORE_OUT_OF_ORDER);
}

SIMD_INLINE void multiply_whole_vectors(const ac_product_block *block, ac_core_kind core)
{
    size_t vectors = (block->columns + F32_LANES - 1) / F32_LANES;
    if (vectors == TILE_VECTORS)
        multiply_rows(block, TILE_VECTORS, core);
    else if (TILE_VECTORS > 3 && vectors == 3)
        multiply_rows(block, TILE_VECTORS - 1, core);
    else if (TILE_VECTORS > 2 && vectors == 2)
        multiply_rows(block, 2, core);
    else
        multiply_rows(block, 1, core);
}

static void copy_rows(float *dst, size_t dst_stride, const float *src, size_t src_stride,
                      size_t rows, size_t dst_columns, size_t src_columns)
{
    for (size_t row = 0; row < rows;
         row++, dst = ac_advance(dst, dst_stride), src = ac_advance(src, src_stride))
        for (size_t x = 0; x < dst_columns; x += F32_LANES)
            f32_store_first(dst + x, f32_load_first(src + x, src_columns - x), dst_columns - x);
}

/* Without masks, a partial vector goes through a buffer. */
static void multiply_through_buffer(const ac_product_block *block, ac_tile_code *multiply)
{
    enum { BUFFER_ROWS = TALL_ROWS * TILE_ROWS };
    _Alignas(SIMD_BYTES) float buffer[BUFFER_ROWS * PANEL_COLUMNS];
    size_t width = block->columns - block->columns % F32_LANES + F32_LANES;
    ac_product_block part = *block;
    part.columns = width;
    part.dst = buffer;
    part.addend = block->addend ? buffer : NULL;
    part.dst_stride = part.addend_stride = width * sizeof(float);
    for (size_t row = 0; row < block->rows; row += BUFFER_ROWS) {
        part.pointers = block->pointers + row;
        part.rows = block->rows - row < BUFFER_ROWS ? block->rows - row : BUFFER_ROWS;
        if (block->addend)
            copy_rows(buffer, part.dst_stride,
                      ac_advance(block->addend, row * block->addend_stride), block->addend_stride,
                      part.rows, width, block->columns);
        multiply(&part);
        copy_rows(ac_advance(block->dst, row * block->dst_stride), block->dst_stride, buffer,
                  part.dst_stride, part.rows, block->columns, width);
    }
}

#define TILE_CODE(name, core)                                                                      \
    static void name(const ac_product_block *block)                                                \
    {                                                                                              \
        if (SIMD_MASKS_TAILS || block->columns % F32_LANES == 0)                                   \
            multiply_whole_vectors(block, core);                                                   \
        else                                                                                       \
            multiply_through_buffer(block, name);                                                  \
    }

TILE_CODE(multiply, AC_CORE_OUT_OF_ORDER)
#ifdef IN_ORDER_LANES
TILE_CODE(multiply_on_a53, AC_CORE_A53)
TILE_CODE(multiply_on_a55, AC_CORE_A55)

static void multiply_transposed(const ac_product_block *block)
{
    ac_sme2_product product = ac_sme2_product_of(block);
    product.b_stride = (size_t)ac_round_up((int64_t)block->columns, F32_LANES) * sizeof(float);
    ac_sme2_multiply_f32(&product);
}
#endif

static void pack_b(void *panel, const ac_product *product, const ac_product_weights *b,
                   int64_t first, int64_t columns)
{
    (void)first;
    size_t width = (size_t)ac_round_up(columns, F32_LANES);
    AC_SIMD(ac_pack_f32)((float *)panel + width, width, b, (size_t)columns, product->scale);
}

const ac_product_kernel AC_SIMD(ac_product_f32) = {
    .type = AC_TYPE_F32,
    .tile_rows = TILE_ROWS,
    .panel_columns = PANEL_COLUMNS,
    .column_step = F32_LANES,
    .bias_bytes = sizeof(float),
    .longest_run = 640,
    .pack_b = pack_b,
#ifdef IN_ORDER_LANES
    .multiply = {multiply, [AC_CORE_A53] = multiply_on_a53, [AC_CORE_A55] = multiply_on_a55},
    .multiply_transposed = multiply_transposed,
#else
    .multiply = {multiply},
#endif
};
