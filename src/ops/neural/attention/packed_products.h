/* Attention's two products on the tiles of the matrix product, for a block of keys or values that
 * is packed once and then meets many queries. The product's driver plans fixed sizes, and these
 * change from tile to tile. */
#pragma once

#include "backends/cpu/product/product.h"

/* A matrix B in a thread's scratch memory. Columns are padded to the kernel's step. */
typedef struct ac_packed_block {
    const ac_product_kernel *kernel;
    ac_tile_code *multiply;
    char *panels;
    void *transposed; /* room for the rows of A on SME2, or NULL to do without */
    float scale;
    int64_t depth, columns;
} ac_packed_block;

size_t ac_packed_block_bytes(const ac_product_kernel *kernel, int64_t depth, int64_t columns);

/* Strides are in bytes. */
void ac_pack_block(const ac_packed_block *block, const void *first, size_t depth_stride,
                   size_t column_stride);

/* Multiplies the rows that A points at by the first steps of the depth, and by at least the first
 * columns. */
void ac_multiply_by_block(const ac_packed_block *block, const void *const *a, size_t rows,
                          int64_t depth, int64_t columns, void *dst, size_t dst_stride);
