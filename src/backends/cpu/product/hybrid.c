#include "backends/cpu/product/hybrid.h"

#include <string.h>

size_t ac_block_panel_bytes(const ac_product *product)
{
    ac_block_layout layout = ac_block_layout_of(product, *product->kernel->block_shape);
    size_t blocks = (layout.pieces + layout.block_pieces - 1) / layout.block_pieces;
    return ac_size_multiply(layout.planes,
                            ac_size_add(ac_size_multiply(blocks, layout.table_bytes),
                                        ac_size_multiply(layout.pieces, layout.piece_bytes)));
}

typedef struct packing {
    const ac_product *product;
    const ac_product_weights *b;
    int64_t first, columns;
    ac_block_shape shape;
    ac_block_layout layout;
    int plane;
    float *sums; /* or NULL */
} packing;

typedef struct piece {
    uint8_t values[AC_LONG_PIECE];
} piece;

/* `count` weights of a column from `k` on, unsigned and one in each byte. Any values follow. */
static piece read_piece(const packing *work, int64_t column, size_t k, size_t count)
{
    const ac_hybrid_format *format = &work->product->hybrid;
    const size_t stride = work->b->depth_strides[2], bytes = (count * format->bits + 7) / 8;
    const uint8_t *from =
        ac_advance(work->b->data, column * work->b->column_stride + k * format->bits / 8 * stride);
    piece stored = {0}, result;
    if (stride == 1 && bytes == AC_LONG_PIECE / 2)
        memcpy(stored.values, from, AC_LONG_PIECE / 2);
    else if (stride == 1)
        memcpy(stored.values, from, bytes);
    for (size_t i = 0; stride != 1 && i < bytes; i++)
        stored.values[i] = from[i * stride];

    const uint8_t flip = !format->is_signed ? 0 : format->bits == 4 ? 0x88 : 0x80;
    if (format->bits == 4) {
        for (size_t i = 0; i < AC_LONG_PIECE / 2; i++) {
            result.values[2 * i] = (stored.values[i] ^ flip) & 15;
            result.values[2 * i + 1] = (stored.values[i] ^ flip) >> 4;
        }
        return result;
    }
    const uint8_t mask = work->layout.planes == 1 ? 255 : 15;
    for (size_t i = 0; i < AC_LONG_PIECE; i++)
        result.values[i] = (uint8_t)((stored.values[i] ^ flip) >> 4 * work->plane) & mask;
    return result;
}

static inline void write_words(uint8_t *out, const packing *work, const piece *weights, size_t size)
{
    const size_t step = size * work->shape.columns, length = work->layout.piece;
    const bool is_packed = work->layout.bits == 4;
    for (size_t k = 0; k < length; k += size << is_packed, out += step) {
        uint64_t low = 0, high = 0;
        memcpy(&low, weights->values + k, size);
        if (is_packed)
            memcpy(&high, weights->values + k + size, size);
        low |= high << 4;
        memcpy(out, &low, size);
    }
}

/* Byte v % 4 of each lane serves vector v of the sums, so that a shift and a mask bring it out. */
static void write_zero_point(uint8_t *table, ac_block_shape shape, int column, int zero_point)
{
    int in_vector = shape.lanes * 4 / shape.word_bytes, vector = column / in_vector;
    for (int lane = column % in_vector; lane < shape.lanes; lane += in_vector)
        table[(vector / 4 * shape.lanes + lane) * 4 + vector % 4] = (uint8_t)zero_point;
}

/* As this plane of the panel has it, with an unsigned zero point. */
static ac_hybrid_block block_at(const packing *work, int column, int64_t block)
{
    int bits = work->product->hybrid.bits;
    ac_hybrid_block found = ac_hybrid_block_in(work->b->scales, work->b->zero_points, bits,
                                               work->first + column, block);
    found.zero_point += 1 << (bits - 1);
    if (work->layout.planes > 1) {
        found.scale *= work->plane ? 16.0f : 1.0f;
        found.zero_point = found.zero_point >> 4 * work->plane & 15;
    }
    return found;
}

static void write_tables(float *scales, const packing *work, int64_t block)
{
    for (int column = 0; column < work->columns; column++) {
        ac_hybrid_block found = block_at(work, column, block);
        scales[column] = found.scale;
        if (work->layout.has_zero_points)
            write_zero_point((uint8_t *)(scales + work->shape.columns), work->shape, column,
                             found.zero_point);
    }
}

static void write_piece(uint8_t *out, const packing *work, size_t number, const float *scales)
{
    size_t k = number * work->layout.piece;
    size_t count = (size_t)ac_min((int64_t)work->layout.piece, work->product->depth - (int64_t)k);
    for (int column = 0; column < work->columns; column++, out += work->shape.word_bytes) {
        piece weights = read_piece(work, column, k, count);
        if (work->shape.word_bytes == sizeof(uint32_t))
            write_words(out, work, &weights, sizeof(uint32_t));
        else
            write_words(out, work, &weights, sizeof(uint64_t));
        if (!work->sums)
            continue;
        int64_t block = (int64_t)(number / work->layout.block_pieces);
        int sum = -(int)count * block_at(work, column, block).zero_point;
        for (size_t i = 0; i < count; i++)
            sum += weights.values[i];
        work->sums[column] += scales[column] * (float)sum;
    }
}

void ac_pack_block_panel(void *panel, const ac_product *product, const ac_product_weights *b,
                         int64_t first, int64_t columns)
{
    const ac_block_shape shape = *product->kernel->block_shape;
    packing work = {product, b,     first,
                    columns, shape, .layout = ac_block_layout_of(product, shape)};
    float *sums = (float *)panel + shape.columns, *scales = NULL;
    uint8_t *out = (uint8_t *)(sums + shape.columns);
    ac_pack_bias(panel, sizeof(float), shape.columns, b->bias, first, columns);
    memset(sums, 0, shape.columns * sizeof *sums);
    if (columns < shape.columns)
        memset(out, 0, ac_block_panel_bytes(product));
    if (product->hybrid.rows == AC_ROWS_BY_TENSOR || product->hybrid.rows == AC_ROWS_ASYMMETRIC)
        work.sums = sums;
    for (; work.plane < work.layout.planes; work.plane++) {
        for (size_t number = 0; number < work.layout.pieces; number++) {
            if (number % work.layout.block_pieces == 0) {
                scales = (float *)out;
                write_tables(scales, &work, (int64_t)(number / work.layout.block_pieces));
                out += work.layout.table_bytes;
            }
            write_piece(out, &work, number, scales);
            out += work.layout.piece_bytes;
        }
    }
}
