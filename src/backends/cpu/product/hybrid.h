/* The panel of the hybrid kernels that work block by block.
 *
 * Such a panel always has all its columns, with zeros for those that B lacks. It holds:
 *
 *     a bias for each column
 *     the sum of each column's real weights, if rows have zero points
 *     for each block: a scale for each column, their zero points if there are any, and its pieces
 *
 * A piece is 32 steps of the depth, or 16 if blocks are not multiples of 32, as [word][column]. A
 * word is what one product instruction takes of a column: 4 or 8 bytes. Weights and zero points are
 * unsigned. With 4 bits, the low halves of a word's bytes come first in the depth, and then the
 * high halves, so that a mask or a shift leaves bytes that are in order.
 *
 * A kernel that knows only 4 bits gets 8 as two planes of blocks: all the weights' low halves, and
 * then their high halves with 16 times the scales. */
#pragma once

#include "backends/cpu/hybrid_tables.h"
#include "backends/cpu/product/product.h"

enum { AC_LONG_PIECE = 32, AC_SHORT_PIECE = 16 };

/* What a kernel asks of its panels. */
typedef struct ac_block_shape {
    int columns, word_bytes;
    int lanes; /* a vector of floats has so many, and a vector of zero points four times that */
    bool splits_bytes;
} ac_block_shape;

typedef struct ac_block_layout {
    int bits, planes;
    bool has_zero_points;
    size_t piece, pieces, block_pieces; /* the last block may have fewer */
    size_t table_bytes, piece_bytes;    /* the former before each block */
} ac_block_layout;

static inline size_t ac_piece_of(const ac_product *product)
{
    int64_t size = product->hybrid.block_size;
    return size % AC_LONG_PIECE && size < product->depth ? AC_SHORT_PIECE : AC_LONG_PIECE;
}

static inline ac_block_layout ac_block_layout_of(const ac_product *product, ac_block_shape shape)
{
    int planes = shape.splits_bytes ? product->hybrid.bits / 4 : 1;
    int bits = shape.splits_bytes ? 4 : product->hybrid.bits;
    bool has_zero_points = product->hybrid.has_zero_points || planes > 1;
    size_t piece = ac_piece_of(product), shift = (size_t)__builtin_ctzl(piece);
    return (ac_block_layout){
        .bits = bits,
        .planes = planes,
        .has_zero_points = has_zero_points,
        .piece = piece,
        .pieces = ((size_t)product->depth + piece - 1) >> shift,
        .block_pieces = ((size_t)product->hybrid.block_size + piece - 1) >> shift,
        .table_bytes = shape.columns * (sizeof(float) + has_zero_points * shape.word_bytes / 4),
        .piece_bytes = shape.columns * piece * bits / 8,
    };
}

/* The `weight_bytes` and the `pack_b` of a kernel with a `block_shape`. */
size_t ac_block_panel_bytes(const ac_product *product);
void ac_pack_block_panel(void *panel, const ac_product *product, const ac_product_weights *b,
                         int64_t first, int64_t columns);

/* All that follows from such a panel. Its header is the two rows of floats. */
#define AC_BLOCK_KERNEL_FIELDS(shape, columns)                                                     \
    .type = AC_TYPE_F32, .block_shape = &(shape), .panel_columns = (columns),                      \
    .column_step = (columns), .depth_step = AC_LONG_PIECE,                                         \
    .header_bytes = sizeof(float[2][columns]), .weight_bytes = ac_block_panel_bytes,               \
    .pack_b = ac_pack_block_panel
