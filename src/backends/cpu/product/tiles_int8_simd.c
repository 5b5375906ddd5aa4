/* The register tiles of the 8-bit product. */
#include "backends/cpu/product/int8_sums.h"

/* What a tile stores. Only AArch64 has code of its own for a plain range. */
typedef enum result { SUMS, BYTES, PLAIN_BYTES } result;
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
enum { HAS_PLAIN_CODE = true };
#else
enum { HAS_PLAIN_CODE = false };
#endif

SIMD_INLINE void store_bytes(uint8_t *dst, vu8 bytes, size_t columns, int vectors)
{
    if (MASKS_TAILS)
        u8_store_some(dst, bytes, columns);
    else
        memcpy(dst, &bytes, (size_t)vectors * F32_LANES);
}

SIMD_INLINE void store_sums(uint8_t *dst, const vs32 *sums, size_t columns, int vectors)
{
    EACH (v, vectors) {
        size_t done = (size_t)v * SIMD_BYTES;
        if (MASKS_TAILS && v == vectors - 1)
            u8_store_some(dst + done, (vu8)sums[v], columns * sizeof(int32_t) - done);
        else
            u8_store(dst + done, (vu8)sums[v]);
    }
}

SIMD_INLINE void store_requantized(uint8_t *dst, tile *sums, const ac_product_block *block,
                                   byte_range range, int rows, int vectors, bool in_order)
{
    const panel *weights = block->panel;
#ifdef AC_SIMD_NEON
    const byte_multipliers held = weights->multipliers,
                           *by = in_order ? &weights->multipliers : &held;
#else
    const byte_multipliers *by = &weights->multipliers;
#endif
    vu8 bytes[ROWS] = {0};
#ifdef IN_ORDER_CORE
    if (in_order)
        u8_requantize_rows(bytes, sums->at, rows, vectors, by, range);
#endif
    EACH (r, rows) {
        if (!in_order)
            bytes[r] = u8_in_order(u8_requantize(sums->at[r], vectors, by, range, true));
        store_bytes(dst, bytes[r], block->columns, vectors);
        SIMD_ADVANCE(dst, block->dst_stride);
    }
}

/* Whole tiles from `first` on; returns where they end. */
SIMD_INLINE size_t multiply_tiles(const ac_product_block *block, size_t first, prefetcher *ahead,
                                  result kind, int rows, int vectors, bool in_order)
{
    ac_output_range bounds = kind != SUMS ? *block->range : (ac_output_range){0};
    byte_range range = byte_range_of(bounds.zero_point, bounds.low, bounds.high);
    range.is_plain = kind == PLAIN_BYTES;
    uint8_t *dst = ac_advance(block->dst, first * block->dst_stride);
    tile sums;
    start_tile(&sums, ((const panel *)block->panel)->biases, rows, vectors, in_order);
    for (; first + rows <= block->rows; first += rows, dst += rows * block->dst_stride) {
        add_depth(&sums, block, first, ahead, rows, vectors, in_order);
        if (kind != SUMS)
            store_requantized(dst, &sums, block, range, rows, vectors, in_order);
        EACH (r, (kind == SUMS) * rows)
            store_sums(dst + r * block->dst_stride, sums.at[r], block->columns, vectors);
        start_tile(&sums, ((const panel *)block->panel)->biases, rows, vectors, in_order);
    }
    return first;
}

SIMD_INLINE void multiply_rows(const ac_product_block *shared, result kind, bool in_order,
                               int vectors)
{
    const ac_product_block block = *shared; /* a copy that no store can change */
    prefetcher ahead = prefetcher_of_tiles(&block, in_order);
    size_t done = multiply_tiles(&block, 0, &ahead, kind, ROWS, vectors, in_order);
    if (done < block.rows)
        multiply_tiles(&block, done, &ahead, kind, 1, vectors, in_order);
}

#define TILE_CODE(name, kind, in_order)                                                            \
    __attribute__((noinline)) static void name(const ac_product_block *block)                      \
    {                                                                                              \
        WITH_VECTORS((int)block->columns, multiply_rows, block, kind, in_order);                   \
    }

/* For a partial vector of columns, and for multipliers that are not quick. */
static void multiply_through_buffer(const ac_product_block *block, ac_tile_code *to_sums)
{
    enum { BUFFER_ROWS = 4 * ROWS };
    vs32 buffer[BUFFER_ROWS][VECTORS] = {0};
    const byte_multipliers *by = &((const panel *)block->panel)->multipliers;
    ac_output_range bounds = block->range ? *block->range : (ac_output_range){0};
    byte_range range = byte_range_of(bounds.zero_point, bounds.low, bounds.high);
    ac_product_block part = *block;
    part.dst = (uint8_t *)buffer;
    part.dst_stride = sizeof *buffer;
    for (size_t first = 0; first < block->rows; first += BUFFER_ROWS) {
        part.a = block->a + first * block->a_stride;
        part.row_terms = block->row_terms ? block->row_terms + first : NULL;
        part.rows = block->rows - first < BUFFER_ROWS ? block->rows - first : BUFFER_ROWS;
        to_sums(&part);
        for (size_t r = 0; r < part.rows; r++) {
            uint8_t *dst = ac_advance(block->dst, (first + r) * block->dst_stride);
            if (block->range)
                u8_store_some(dst, u8_in_order(u8_requantize(buffer[r], VECTORS, by, range, false)),
                              block->columns);
            else
                memcpy(dst, buffer[r], block->columns * sizeof(int32_t));
        }
    }
}

SIMD_INLINE void multiply_with(const ac_product_block *block, ac_tile_code *to_sums,
                               ac_tile_code *to_bytes, ac_tile_code *to_plain_bytes)
{
    const ac_output_range *range = block->range;
    if (range && HAS_PLAIN_CODE && is_plain_range(range->zero_point, range->low, range->high))
        to_bytes = to_plain_bytes;
    bool fits = MASKS_TAILS || block->columns % COLUMN_STEP == 0;
    if (fits && !block->range)
        to_sums(block);
    else if (fits && ((const panel *)block->panel)->multipliers.are_quick)
        to_bytes(block);
    else
        multiply_through_buffer(block, to_sums);
}

TILE_CODE(multiply_to_sums, SUMS, false)
TILE_CODE(multiply_to_bytes, BYTES, false)
TILE_CODE(multiply_to_plain_bytes, PLAIN_BYTES, false)

static void multiply(const ac_product_block *block)
{
    multiply_with(block, multiply_to_sums, multiply_to_bytes, multiply_to_plain_bytes);
}

#ifdef IN_ORDER_CORE
TILE_CODE(multiply_to_sums_in_order, SUMS, true)
TILE_CODE(multiply_to_bytes_in_order, BYTES, true)
TILE_CODE(multiply_to_plain_bytes_in_order, PLAIN_BYTES, true)

static void multiply_in_order(const ac_product_block *block)
{
    multiply_with(block, multiply_to_sums_in_order, multiply_to_bytes_in_order,
                  multiply_to_plain_bytes_in_order);
}
#endif

#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
static void multiply_transposed(const ac_product_block *block)
{
    const panel *weights = block->panel;
    ac_sme2_product product = ac_sme2_product_of(block);
    product.b = weights->values;
    product.b_stride = (size_t)ac_round_up((int64_t)block->columns, COLUMN_STEP) * GROUP;
    product.bias = weights->biases;
    if (block->range) {
        product.shifts = (const int32_t *)weights->multipliers.shifts;
        product.fractions = (const int32_t *)weights->multipliers.fractions;
        product.zero_point = block->range->zero_point;
        product.lowest = block->range->low;
        product.highest = block->range->high;
    }
    ac_sme2_multiply_bytes(&product);
}
#endif

const ac_product_kernel AC_SIMD(ac_product_int8) = {
    INT8_KERNEL_FIELDS,
    .header_bytes = sizeof(panel),
    .pack_b = AC_SIMD(ac_int8_pack_b),
    .prepare_a = AC_SIMD(ac_int8_prepare_a),
    .a_bytes = AC_SIMD(ac_int8_a_bytes),
#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
    .multiply_transposed = multiply_transposed,
#endif
};
