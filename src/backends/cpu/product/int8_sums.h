/* The sums of one tile of the 8-bit product, over the whole depth, for each kind of core. */
#pragma once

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

/* Loading the biases again for each row leaves the arithmetic pipes free, where copying does not.
 * In order, a load takes twice as long as a copy. */
SIMD_INLINE void start_tile(tile *sums, const vs32 *biases, int rows, int vectors, bool in_order)
{
    (void)in_order;
    EACH (r, rows + rows % 2) {
#ifdef AC_SIMD_NEON
        if (r == 0 || !in_order)
            __asm__ volatile("" : "+r"(biases));
#endif
        EACH (v, vectors)
            sums->at[r][v] = biases[v];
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

/* With nothing `ahead`, an out-of-order core prefetches the weights as a stream. */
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
        if (ahead)
            prefetch(ahead);
        else
            prefetch_stream(b, LONG_STEP * (int)width);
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

/* What the block's whole tiles share. */
SIMD_INLINE prefetcher prefetcher_of_tiles(const ac_product_block *block, bool in_order)
{
    size_t step = in_order ? sizeof(uint64_t) / sizeof(value) : LONG_STEP;
    return prefetcher_of(block, block->rows / ROWS * (block->length / step));
}

#ifdef AC_SIMD_PAIRS
#define CORE_FIELDS .is_slow_in_order = true, .multiply = {multiply}
#elif defined(IN_ORDER_CORE)
#define CORE_FIELDS .multiply = {multiply, [IN_ORDER_CORE] = multiply_in_order}
#else
#define CORE_FIELDS .multiply = {multiply}
#endif

/* Of a kernel with these tiles, whose file has `multiply`, and `multiply_in_order` if it can. */
#define INT8_KERNEL_FIELDS                                                                         \
    .type = TAKES_UNSIGNED ? AC_TYPE_QASYMM8 : AC_TYPE_QASYMM8_SIGNED, .tile_rows = ROWS,          \
    .panel_columns = COLUMNS, .column_step = COLUMN_STEP, .depth_step = STEP,                      \
    .a_value_bytes = sizeof(value), .copy_a = AC_SIMD(ac_int8_copy_a), CORE_FIELDS
