/* The register tiles of the 8-bit product. */
#include "backends/cpu/product/int8_tile.h"
#include "backends/cpu/product/prefetch.h"
#include "simd/registers.h"

#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
#define IN_ORDER_CORE AC_CORE_A55
#define IN_ORDER_PRODUCT "sdot %0.4s, %1.16b, %2.4b"
#define IN_ORDER_LANES 2
#elif defined(AC_SIMD_NEON) && !defined(AC_SIMD_I8MM) && !defined(AC_SIMD_PAIRS) &&                \
    defined(__aarch64__)
#define IN_ORDER_CORE AC_CORE_A53
#define IN_ORDER_LANES 4
#endif
#ifdef IN_ORDER_CORE
typedef vs32 in_order_sum;
#include "backends/cpu/product/in_order.h"
#endif

/* What a tile stores. Only AArch64 has code of its own for a plain range. */
typedef enum result { SUMS, BYTES, PLAIN_BYTES } result;
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
enum { HAS_PLAIN_CODE = true };
#else
enum { HAS_PLAIN_CODE = false };
#endif

/* Loading the biases again for each row leaves the arithmetic pipes free, where copying does not.
 * In order, a load takes twice as long as a copy. */
SIMD_INLINE void start_tile(tile *sums, const panel *weights, int rows, int vectors, bool in_order)
{
    (void)in_order;
    EACH (r, rows + rows % 2) {
#ifdef AC_SIMD_NEON
        if (r == 0 || !in_order)
            __asm__ volatile("" : "+r"(weights));
#endif
        EACH (v, vectors)
            sums->at[r][v] = weights->biases[v];
    }
    turn_tile(sums, rows, vectors);
}

#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
/* One row has nothing to hide its loads behind. The A55 loads 64 bits beside a product of 64 bits,
 * so this takes half a vector at a time. Returns the depth that it has done. */
SIMD_INLINE size_t add_row_in_halves(vs32 *sums, const value *a, const int8_t *b, size_t depth,
                                     int vectors)
{
    enum { TURN = 2 * GROUP, AHEAD = 4 };
    const int halves = 2 * vectors;
    int32x2_t own[2 * VECTORS];
    EACH (i, halves)
        own[i] =
            i % 2 ? vget_high_s32((int32x4_t)sums[i / 2]) : vget_low_s32((int32x4_t)sums[i / 2]);
    const value *end = a + depth / TURN * TURN;
    for (; a < end; a += TURN, b += TURN * vectors * F32_LANES) {
        int8x8_t values, weights[4 * VECTORS];
        __asm__ volatile("ldr %d0, %1" : "=w"(values) : "m"(*(const value(*)[TURN])a));
        EACH (i, 2 * halves + AHEAD) {
            const int done = i - AHEAD;
            if (done >= 0)
                WITH_LANE(done / halves, "sdot %0.2s, %1.8b, %2.4b", own[done % halves],
                          weights[done], values)
            if (i < 2 * halves)
                __asm__ volatile("ldr %d0, %1"
                                 : "=w"(weights[i])
                                 : "m"(*(const int8_t(*)[8])(b + 8 * i)));
            else if (i % 2)
                __asm__ volatile("prfm pldl1keep, [%0, %1]"
                                 :
                                 : "r"(b), "i"(512 + i / 2 % 2 * AC_ALIGNMENT));
        }
    }
    EACH (v, vectors)
        sums[v] = (vs32)vcombine_s32(own[2 * v], own[2 * v + 1]);
    return depth / TURN * TURN;
}
#endif

SIMD_INLINE void add_depth(tile *sums, const ac_product_block *block, size_t first,
                           prefetcher *ahead, int rows, int vectors, bool in_order)
{
    const value *a[ROWS];
    EACH (r, rows)
        a[r] = (const value *)(block->a + (first + r) * block->a_stride);
    const int8_t *b = ((const panel *)block->panel)->values;
    const size_t width = (size_t)vectors * F32_LANES, most = block->length / LONG_STEP * LONG_STEP;
    size_t k = 0;
#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
    if (in_order && rows == 1)
        k = add_row_in_halves(sums->at[0], a[0], b, block->length, vectors);
#endif
#ifdef IN_ORDER_CORE
    if (in_order && (rows > 1 || WIDENS))
        k = GROUP * add_in_order(sums->at, (const void *const *)a, 0, block->length * sizeof(value),
                                 b, ahead, rows, vectors, IN_ORDER_CORE);
    b += k * width;
#endif
    for (; !in_order && k < most; k += LONG_STEP, b += LONG_STEP * width) {
        prefetch(ahead);
        add_products(sums, a, k, b, LONG_STEP, rows, vectors);
    }
    for (; STEP < LONG_STEP && k < block->length; k += STEP, b += STEP * width)
        add_products(sums, a, k, b, STEP, rows, vectors);
    turn_tile(sums, rows, vectors);
    if (__builtin_expect(!block->row_terms, true))
        return;
    EACH (r, rows) {
        EACH (v, vectors)
            sums->at[r][v] =
                s32_add_wrapping(sums->at[r][v], s32_splat(block->row_terms[first + r]));
    }
}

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
    start_tile(&sums, block->panel, rows, vectors, in_order);
    for (; first + rows <= block->rows; first += rows, dst += rows * block->dst_stride) {
        add_depth(&sums, block, first, ahead, rows, vectors, in_order);
        if (kind != SUMS)
            store_requantized(dst, &sums, block, range, rows, vectors, in_order);
        EACH (r, (kind == SUMS) * rows)
            store_sums(dst + r * block->dst_stride, sums.at[r], block->columns, vectors);
        start_tile(&sums, block->panel, rows, vectors, in_order);
    }
    return first;
}

SIMD_INLINE void multiply_rows(const ac_product_block *shared, result kind, bool in_order,
                               int vectors)
{
    const ac_product_block block = *shared; /* a copy that no store can change */
    size_t step = in_order ? sizeof(uint64_t) / sizeof(value) : LONG_STEP;
    prefetcher ahead = prefetcher_of(&block, block.rows / ROWS * (block.length / step));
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
    .type = TAKES_UNSIGNED ? AC_TYPE_QASYMM8 : AC_TYPE_QASYMM8_SIGNED,
#ifdef AC_SIMD_PAIRS
    .is_slow_in_order = true,
#endif
    .tile_rows = ROWS,
    .panel_columns = COLUMNS,
    .column_step = COLUMN_STEP,
    .depth_step = STEP,
    .header_bytes = sizeof(panel),
    .a_value_bytes = sizeof(value),
    .pack_b = AC_SIMD(ac_int8_pack_b),
    .prepare_a = AC_SIMD(ac_int8_prepare_a),
    .a_bytes = AC_SIMD(ac_int8_a_bytes),
    .copy_a = AC_SIMD(ac_int8_copy_a),
#if defined(AC_SIMD_DOTPROD) && !defined(AC_SIMD_I8MM)
    .multiply_transposed = multiply_transposed,
#endif
#ifdef IN_ORDER_CORE
    .multiply = {multiply, [IN_ORDER_CORE] = multiply_in_order},
#else
    .multiply = {multiply},
#endif
};
