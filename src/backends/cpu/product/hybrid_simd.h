/* What the hybrid kernels share: the end of a row of results, and the walk along a panel of blocks.
 */
#pragma once

#include "backends/cpu/product/hybrid.h"
#include "backends/cpu/product/prefetch.h"
#include "simd/registers.h"

#include <math.h>

/* Adds the addend to some vectors of a row, clamps them, and stores the columns that exist. */
SIMD_INLINE void store_floats(const ac_product_block *block, size_t row, size_t column,
                              vf32 *values, int vectors)
{
    const size_t count = block->columns - column;
    const bool is_whole = __builtin_expect(count >= (size_t)vectors * F32_LANES, true);
    if (block->addend) {
        const float *addend =
            (float *)ac_advance(block->addend, row * block->addend_stride) + column;
        EACH (v, vectors) {
            size_t done = (size_t)v * F32_LANES;
            if (is_whole)
                values[v] = f32_add(values[v], f32_load(addend + done));
            else if (done < count)
                values[v] = f32_add(values[v], f32_load_first(addend + done, count - done));
        }
    }
    if (block->low != -INFINITY || block->high != INFINITY) {
        EACH (v, vectors)
            values[v] = f32_clamp(values[v], f32_splat(block->low), f32_splat(block->high));
    }
    float *dst = (float *)ac_advance(block->dst, row * block->dst_stride) + column;
    EACH (v, vectors) {
        size_t done = (size_t)v * F32_LANES;
        if (is_whole)
            f32_store(dst + done, values[v]);
        else if (done < count)
            f32_store_first(dst + done, values[v], count - done);
    }
}

typedef struct block_walk {
    const uint8_t *tables, *words; /* of the piece at hand */
    size_t pieces_left;            /* in its block */
} block_walk;

/* Before each piece. `words` is where the one before ended. */
SIMD_INLINE void enter_piece(block_walk *at, const ac_block_layout *layout)
{
    if (at->pieces_left == 0) {
        at->tables = at->words;
        at->words += layout->table_bytes;
        at->pieces_left = layout->block_pieces;
    }
    at->pieces_left--;
}

SIMD_INLINE vf32 zero_points_of(const block_walk *at, int columns, int vector)
{
    const uint8_t *table = at->tables + columns * sizeof(float) + vector / 4 * SIMD_BYTES;
    return f32_from_s32((vs32)((vu32)u8_load(table) >> vector % 4 * 8 & 255));
}
