/* The tiles of a block share its prefetching, at most a cache line in each step of their loops. */
#pragma once

#include "backends/cpu/product/product.h"
#include "simd/simd.h"

typedef struct prefetcher {
    uintptr_t address, step;
} prefetcher;

SIMD_INLINE prefetcher prefetcher_of(const ac_product_block *block, size_t steps)
{
    size_t share = steps ? (block->upcoming_bytes + steps - 1) / steps : 0;
    return (prefetcher){block->upcoming, share < AC_ALIGNMENT ? share : AC_ALIGNMENT};
}

SIMD_INLINE void prefetch(prefetcher *ahead)
{
    __builtin_prefetch((const void *)ahead->address, 0, 2); // NOLINT(performance-no-int-to-ptr)
    ahead->address += ahead->step;
}

/* A single row reads each weight once, as fast as memory gives it. A processor's own prefetching
 * keeps too few lines under way for that, so this asks for those that will follow these bytes. */
SIMD_INLINE void prefetch_stream(const void *weights, int bytes)
{
    enum { DISTANCE = SIMD_BYTES == 16 ? 1024 : 4096 };
    EACH (line, (bytes + AC_ALIGNMENT - 1) / AC_ALIGNMENT) {
        uintptr_t address = (uintptr_t)weights + DISTANCE + (size_t)line * AC_ALIGNMENT;
        __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
    }
}

/* A panel takes a short piece of each row, which no processor sees coming. */
SIMD_INLINE void prefetch_tile(const void *matrix, size_t stride, size_t first, int rows,
                               int vectors)
{
    uintptr_t row = (uintptr_t)matrix + first * stride;
    AC_UNROLL
    for (int r = 0; r < rows; r++, row += stride) {
        AC_UNROLL
        for (int at = 0; at < vectors * SIMD_BYTES; at += AC_ALIGNMENT)
            __builtin_prefetch((const void *)(row + at)); // NOLINT(performance-no-int-to-ptr)
    }
}

/* Before a tile: its own results, and the next tile's addend. */
SIMD_INLINE void prefetch_results(const ac_product_block *block, size_t first, int rows,
                                  int vectors)
{
    if (block->is_uncached && block->addend)
        prefetch_tile(block->addend, block->addend_stride, first + rows, rows, vectors);
    if (block->is_uncached && block->addend != block->dst)
        prefetch_tile(block->dst, block->dst_stride, first, rows, vectors);
}
