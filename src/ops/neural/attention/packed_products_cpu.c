#include "ops/neural/attention/packed_products.h"

#include <math.h>

/* With its row of biases, which are zeros. */
static size_t panel_bytes(const ac_product_kernel *kernel, int64_t depth)
{
    return (size_t)(depth + 1) * (size_t)kernel->panel_columns * (size_t)kernel->bias_bytes;
}

size_t ac_packed_block_bytes(const ac_product_kernel *kernel, int64_t depth, int64_t columns)
{
    return (size_t)ac_divide_up(columns, kernel->panel_columns) * panel_bytes(kernel, depth);
}

static int64_t padded_columns(const ac_packed_block *block, int64_t first)
{
    int64_t step = block->kernel->column_step;
    return (ac_min(block->kernel->panel_columns, block->columns - first) + step - 1) & -step;
}

void ac_pack_block(const ac_packed_block *block, const void *first, size_t depth_stride,
                   size_t column_stride)
{
    const ac_product_kernel *kernel = block->kernel;
    ac_product product = {.depth = block->depth, .scale = block->scale};
    char *panel = block->panels;
    for (int64_t column = 0; column < block->columns; column += kernel->panel_columns) {
        ac_product_weights b = ac_product_matrix(
            &product, ac_advance(first, column * column_stride), depth_stride, column_stride);
        if (block->transposed)
            ac_pack_bias(panel, (size_t)kernel->bias_bytes, padded_columns(block, column), NULL, 0,
                         0);
        kernel->pack_b(panel, &product, &b, column,
                       ac_min(kernel->panel_columns, block->columns - column));
        panel += panel_bytes(kernel, block->depth);
    }
}

void ac_multiply_by_block(const ac_packed_block *block, const void *const *a, size_t rows,
                          int64_t depth, int64_t columns, void *dst, size_t dst_stride)
{
    const ac_product_kernel *kernel = block->kernel;
    const int64_t value_bytes = kernel->bias_bytes;
    ac_tile_code *multiply = block->multiply;
    ac_product_block part = {
        .rows = rows,
        .segments = 1,
        .length = (size_t)depth,
        .pointers = a,
        .pointer_stride = rows,
        .dst_stride = dst_stride,
        .scale = block->scale,
        .low = -INFINITY,
        .high = INFINITY,
        .is_first = true,
        .is_last = true,
        .upcoming = (uintptr_t)block->panels,
    };
#ifdef __aarch64__
    if (block->transposed) {
        ac_sme2_transpose(block->transposed, &(ac_sme2_rows){
                                                 .pointers = a,
                                                 .rows = rows,
                                                 .segments = 1,
                                                 .segment_bytes = (size_t)(depth * value_bytes),
                                             });
        part.transposed = block->transposed;
        multiply = kernel->multiply_transposed;
    }
#endif
    const char *panel = block->panels;
    for (int64_t column = 0; column < columns; column += kernel->panel_columns) {
        part.columns = (size_t)padded_columns(block, column);
        part.bias = block->transposed ? panel : NULL;
        part.panel = panel + part.columns * value_bytes;
        part.dst = ac_advance(dst, column * value_bytes);
        multiply(&part);
        panel += panel_bytes(kernel, block->depth);
    }
}
