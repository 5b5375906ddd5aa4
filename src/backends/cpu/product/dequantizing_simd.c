/* The hybrid product for rows that stay F32. For several rows, a run of the panel is dequantised
 * into the cache, and the F32 product's tiles do the rest. A single row would wait for that, so it
 * takes the weights from their words in registers. */
#include "backends/cpu/product/hybrid_simd.h"

#include <float.h>

enum { VECTORS = 4, COLUMNS = VECTORS * F32_LANES, WORD_BYTES = 4, RUN = 256 };

static const ac_block_shape shape = {COLUMNS, WORD_BYTES, F32_LANES, .splits_bytes = false};

/* A piece of a single row, padded with zeros. */
typedef struct row_piece {
    float values[AC_LONG_PIECE], negated_sum;
} row_piece;

/* The start of scratch memory. */
typedef struct prepared_rows {
    ac_block_layout layout;
    size_t depth;
    void *room; /* for the pieces of a single row, or else for a run of weights */
    const void *pointers[];
} prepared_rows;

static size_t lay_out(const ac_product *product, size_t rows, size_t *room_offset)
{
    size_t bytes = sizeof(prepared_rows) + rows * sizeof(void *);
    size_t row = ac_size_multiply(ac_block_layout_of(product, shape).pieces, sizeof(row_piece));
    size_t run = sizeof(float[RUN][COLUMNS]);
    *room_offset = ac_reserve(&bytes, row > run ? row : run);
    return bytes;
}

static size_t a_bytes(const ac_product *product, size_t rows)
{
    size_t unused;
    return lay_out(product, rows, &unused);
}

static void prepare_single_row(const prepared_rows *rows, const float *values)
{
    row_piece *piece = rows->room;
    for (size_t first = 0; first < rows->depth; first += rows->layout.piece, piece++) {
        vf32 sum = f32_splat(0);
        for (size_t k = 0; k < rows->layout.piece; k += F32_LANES) {
            vf32 some = first + k < rows->depth
                            ? f32_load_first(values + first + k, rows->depth - first - k)
                            : f32_splat(0);
            sum = f32_add(sum, some);
            f32_store(piece->values + k, some);
        }
        piece->negated_sum = -f32_sum(sum);
    }
}

static void prepare_a(ac_product_block *block, const ac_product *product, void *scratch)
{
    size_t room_offset;
    lay_out(product, block->rows, &room_offset);
    prepared_rows *rows = block->prepared = scratch;
    rows->layout = ac_block_layout_of(product, shape);
    rows->depth = (size_t)product->depth;
    rows->room = ac_advance(scratch, room_offset);
    for (size_t r = 0; r < block->rows; r++)
        rows->pointers[r] = block->a + r * block->a_stride;
    block->pointers = rows->pointers;
    if (block->rows == 1)
        prepare_single_row(rows, rows->pointers[0]);
}

SIMD_INLINE block_walk walk_of(const ac_product_block *block)
{
    return (block_walk){.words = ac_advance(block->panel, sizeof(float[2][COLUMNS]))};
}

/* These two give step `k` of each word as a float, raised by 2^bits. Moving a weight's bits to the
 * top of that number's fraction is quicker than a conversion. */
SIMD_INLINE vu32 aligned_to_fraction(vu32 words, int k, int bits)
{
    const int place = k % WORD_BYTES * 8 + k / WORD_BYTES * 4, top = FLT_MANT_DIG - 1 - bits;
    return place > top ? words >> (place - top) : words << (top - place);
}

SIMD_INLINE vf32 raised(vu32 aligned, int bits)
{
    const vs32 mask = s32_splat(((1 << bits) - 1) << (FLT_MANT_DIG - 1 - bits));
    const vf32 base = f32_splat((float)(1 << bits));
#ifdef AC_SIMD_NEON
    /* Knowing the constant, gcc would make two instructions of this. */
    return vbslq_f32((uint32x4_t)f32_held((vf32)mask), (vf32)aligned, base);
#else
    return (vf32)(((vs32)aligned & mask) | (vs32)base);
#endif
}

/* The zero points, raised like the weights. */
SIMD_INLINE vf32 zeros_at(const block_walk *at, const ac_block_layout *layout, int vector, int bits)
{
    vf32 zeros = layout->has_zero_points ? zero_points_of(at, COLUMNS, vector)
                                         : f32_splat((float)(1 << (bits - 1)));
    return f32_add(zeros, f32_splat((float)(1 << bits)));
}

SIMD_INLINE void add_word(vf32 sums[VECTORS], const float *values, const uint8_t *memory, int bits)
{
    vu32 words[VECTORS], aligned[VECTORS];
    vf32 weights[VECTORS];
    EACH (v, VECTORS)
        words[v] = (vu32)f32_pinned(f32_load_once((const float *)memory + v * F32_LANES));
    EACH (k, 32 / bits) {
        EACH (v, VECTORS)
            aligned[v] = SIMD_PINNED(aligned_to_fraction(words[v], k, bits));
        EACH (v, VECTORS)
            weights[v] = f32_pinned(raised(aligned[v], bits));
        EACH (v, VECTORS) {
#ifdef SIMD_HAS_FMA_LANE
            sums[v] = f32_fma_lane(sums[v], weights[v], f32_load(values + k / 4 * 4), k % 4);
#else
            sums[v] = f32_fma(sums[v], weights[v], f32_splat(values[k]));
#endif
        }
    }
}

/* The zero points come off each piece's sum, before a long one could lose their precision. */
SIMD_INLINE void multiply_single_row(const ac_product_block *block, int bits)
{
    const prepared_rows *rows = block->prepared;
    const ac_block_layout layout = rows->layout;
    vf32 totals[VECTORS], sums[VECTORS];
    EACH (v, VECTORS)
        totals[v] = f32_load((const float *)block->panel + v * F32_LANES);
    block_walk at = walk_of(block);
    for (const row_piece *a = rows->room, *end = a + layout.pieces; a < end; a++) {
        prefetch_stream(at.words, sizeof(float[COLUMNS]));
        enter_piece(&at, &layout);
        EACH (v, VECTORS)
            sums[v] = f32_multiply(zeros_at(&at, &layout, v, bits), f32_splat(a->negated_sum));
        for (size_t k = 0; k < layout.piece; k += 32 / bits, at.words += COLUMNS * WORD_BYTES) {
            prefetch_stream(at.words, COLUMNS * WORD_BYTES);
            add_word(sums, a->values + k, at.words, bits);
        }
        EACH (v, VECTORS)
            totals[v] =
                f32_fma(totals[v], sums[v], f32_load((const float *)at.tables + v * F32_LANES));
    }
    store_floats(block, 0, 0, totals, VECTORS);
}

/* One vector of a piece's columns, into rows that are `width` apart. */
SIMD_INLINE void dequantize_piece(float *out, size_t width, const block_walk *at,
                                  const ac_block_layout *layout, int vector, int bits)
{
    const vf32 scales = f32_load((const float *)at->tables + vector * F32_LANES);
    const vf32 zeros = zeros_at(at, layout, vector, bits);
    const uint8_t *words = at->words + vector * SIMD_BYTES;
    for (size_t done = 0; done < layout->piece; done += 32 / bits, words += COLUMNS * WORD_BYTES) {
        const vu32 word = (vu32)u8_load(words);
        vf32 weights[2 * WORD_BYTES];
        EACH (k, 32 / bits)
            weights[k] = f32_pinned((vf32)aligned_to_fraction(word, k, bits));
        EACH (k, 32 / bits)
            weights[k] = f32_pinned(raised((vu32)weights[k], bits));
        EACH (k, 32 / bits)
            weights[k] = f32_pinned(f32_subtract(weights[k], zeros));
        EACH (k, 32 / bits)
            weights[k] = f32_pinned(f32_multiply(weights[k], scales));
        EACH (k, 32 / bits) {
            f32_store(out, weights[k]);
            out += width;
        }
    }
}

/* `length` steps of the depth, of `vectors` from `first` on, as the F32 product packs them. */
static void dequantize_run(const prepared_rows *rows, block_walk *at, size_t length, int first,
                           int vectors)
{
    const ac_block_layout layout = rows->layout;
    const size_t width = (size_t)vectors * F32_LANES;
    for (size_t k = 0; k < length; k += layout.piece, at->words += layout.piece_bytes) {
        enter_piece(at, &layout);
        for (int v = 0; v < vectors; v++) {
            float *out = (float *)rows->room + k * width + v * F32_LANES;
            if (layout.bits == 4)
                dequantize_piece(out, width, at, &layout, first + v, 4);
            else
                dequantize_piece(out, width, at, &layout, first + v, 8);
        }
    }
}

/* As many columns from `column` on as the F32 tiles take. */
static void multiply_columns(const ac_product_block *block, size_t column, ac_tile_code *tiles)
{
    const prepared_rows *rows = block->prepared;
    ac_product_block part = *block;
    part.columns =
        (size_t)ac_min((int64_t)(block->columns - column), AC_SIMD(ac_product_f32).panel_columns);
    part.panel = rows->room;
    part.bias = (const float *)block->panel + column;
    part.addend = block->addend ? (const float *)block->addend + column : NULL;
    part.dst = (float *)block->dst + column;
    part.upcoming_bytes = rows->layout.piece_bytes * RUN / rows->layout.piece * 5 / 4;
    block_walk at = walk_of(block);
    do {
        bool is_last = rows->depth - part.offset <= RUN;
        part.length = is_last ? rows->depth - part.offset : RUN;
        part.low = is_last ? block->low : -INFINITY;
        part.high = is_last ? block->high : INFINITY;
        dequantize_run(rows, &at, part.length, (int)(column / F32_LANES),
                       (int)ac_divide_up((int64_t)part.columns, F32_LANES));
        part.upcoming = (uintptr_t)at.words;
        tiles(&part);
        part.offset += part.length;
        part.bias = NULL;
        part.addend = part.dst;
        part.addend_stride = part.dst_stride;
    } while (part.offset < rows->depth);
}

static void multiply_on(const ac_product_block *block, ac_core_kind core)
{
    const ac_product_kernel *floats = &AC_SIMD(ac_product_f32);
    if (block->rows > 1)
        for (size_t column = 0; column < block->columns; column += (size_t)floats->panel_columns)
            multiply_columns(block, column, floats->multiply[floats->multiply[core] ? core : 0]);
    else if (((const prepared_rows *)block->prepared)->layout.bits == 4)
        multiply_single_row(block, 4);
    else
        multiply_single_row(block, 8);
}

static void multiply(const ac_product_block *block)
{
    multiply_on(block, AC_CORE_OUT_OF_ORDER);
}

static void multiply_on_a53(const ac_product_block *block)
{
    multiply_on(block, AC_CORE_A53);
}

static void multiply_on_a55(const ac_product_block *block)
{
    multiply_on(block, AC_CORE_A55);
}

const ac_product_kernel AC_SIMD(ac_hybrid_floats) = {
    AC_BLOCK_KERNEL_FIELDS(shape, COLUMNS),
    .hybrid_kind = AC_HYBRID_FLOATS,
    .tile_rows = 2,
    .a_value_bytes = sizeof(float),
    .prepare_a = prepare_a,
    .a_bytes = a_bytes,
    .multiply = {multiply, [AC_CORE_A53] = multiply_on_a53, [AC_CORE_A55] = multiply_on_a55},
};
