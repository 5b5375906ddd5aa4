/* The hybrid product for weights of 4 bits, or in blocks, times quantised rows. The weights stay
 * packed until they are in registers. Each piece of the depth gives an exact integer sum, which is
 * scaled and added to a float total.
 *
 * The sums start from -8 x the sum of the row's values, which is all that the usual zero point
 * needs; any other is a correction in floats. They also start from the bits of SHIFTER, a float
 * whose last bit is worth 1. A sum's bits are then the float SHIFTER + sum, with no conversion. */
#include "backends/cpu/dynamic_quantization_simd.h"
#include "backends/cpu/product/nibble_tile.h"

enum { SHIFTER_BITS = 0x4b400000, MIDDLE = 8 };

static const ac_block_shape shape = {COLUMNS, WORD_BYTES, F32_LANES, .splits_bytes = true};

/* The start of scratch memory. A staged row and the rows' pieces follow. */
typedef struct prepared_rows {
    ac_block_layout layout;
    size_t units;
    const row_piece *pieces; /* [tile][piece][unit of the tile] */
    float zeros[];           /* what each row's zero point takes off its values */
} prepared_rows;

typedef struct scratch_layout {
    size_t bytes_offset, scales_offset, pieces_offset, size;
} scratch_layout;

static scratch_layout lay_out(const ac_product *product, size_t rows)
{
    size_t units = (rows + UNIT_ROWS - 1) / UNIT_ROWS;
    size_t pieces = ac_block_layout_of(product, shape).pieces;
    scratch_layout at = {.size = sizeof(prepared_rows) + rows * sizeof(float)};
    at.bytes_offset = ac_reserve(&at.size, ac_size_add(product->depth, AC_LONG_PIECE));
    at.scales_offset = ac_reserve(&at.size, ac_size_multiply(pieces, sizeof(ac_dynamic_scale)));
    at.pieces_offset = ac_reserve(&at.size, ac_size_multiply(pieces, units * sizeof(row_piece)));
    return at;
}

static size_t a_bytes(const ac_product *product, size_t rows)
{
    return lay_out(product, rows).size;
}

/* The units of the tile that starts with this one. */
SIMD_INLINE int units_from(size_t first, size_t units)
{
    return first + TALL_UNITS <= units ? TALL_UNITS : first + 2 <= units ? 2 : 1;
}

SIMD_INLINE int32_t sum_of_sixteen(const int8_t *values)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    return vaddlvq_s8(vld1q_s8(values));
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    __m128i raised = _mm_loadu_si128((const void *)values) ^ _mm_set1_epi8(INT8_MIN);
    __m128i halves = _mm_sad_epu8(raised, _mm_setzero_si128());
    return (int32_t)(halves[0] + halves[1]) + 16 * INT8_MIN;
#else
    int32_t sum = 0;
    for (int i = 0; i < 16; i++)
        sum += values[i];
    return sum;
#endif
}

/* `row` is the place in the unit. */
SIMD_INLINE void fill_piece(row_piece *piece, int row, const int8_t *values, size_t length,
                            float scale)
{
    enum { RUN = UNIT_ROWS == 1 ? AC_SHORT_PIECE : WORD_BYTES, LANES = TERM_LANES / UNIT_ROWS };
    EACH (run, AC_LONG_PIECE / RUN)
        memcpy(piece->values + (run * UNIT_ROWS + row) * RUN, values + run * RUN, RUN);
    int32_t sum = sum_of_sixteen(values);
    if (length == AC_LONG_PIECE)
        sum += sum_of_sixteen(values + AC_SHORT_PIECE);
#ifndef AC_SIMD_NEON
    /* Without its last two bits, the scale times SHIFTER is exact. */
    scale = ((vf32)((vu32)f32_splat(scale) & ~3u))[0];
    piece->offset = -SHIFTER * scale;
#endif
    EACH (lane, LANES) {
        piece->starts[row * LANES + lane] = SHIFTER_BITS - MIDDLE * sum;
        piece->scales[row * LANES + lane] = scale;
        piece->sums[row * LANES + lane] = scale * (float)sum;
    }
}

/* A row on its way into pieces. Each step is a loop of its own, since a block's steps wait for
 * each other and those of different blocks do not. */
typedef struct staged_row {
    int8_t *bytes;
    ac_dynamic_scale *scales; /* of each block */
    size_t depth, block_size;
} staged_row;

/* The blocks from `k` up to `end`, which are all of this size. */
SIMD_INLINE void quantize_blocks(staged_row row, const float *values, size_t k, size_t end,
                                 size_t size, ac_row_quantization kind,
                                 const ac_dynamic_scale *whole)
{
    ac_dynamic_scale *scales = row.scales + k / row.block_size;
    for (size_t at = k, block = 0; at < end; at += size, block++)
        scales[block] = scale_for(kind, whole, values + at, size);
    for (size_t at = k, block = 0; at < end; at += size, block++)
        if (kind == AC_ROWS_BY_BLOCK)
            quantize_run((uint8_t *)row.bytes + at, values + at, size, scales[block], 128,
                         MULTIPLIED);
        else
            quantize_floats((uint8_t *)row.bytes + at, values + at, size, scales[block], 128);
}

static void quantize_row(staged_row row, const float *values, ac_row_quantization kind,
                         const ac_dynamic_scale *whole)
{
    size_t end = row.depth / row.block_size * row.block_size;
    /* The usual blocks are so short that loops over them would cost more than their values. */
    if (kind == AC_ROWS_BY_BLOCK && row.block_size == AC_LONG_PIECE)
        quantize_blocks(row, values, 0, end, AC_LONG_PIECE, AC_ROWS_BY_BLOCK, NULL);
    else
        quantize_blocks(row, values, 0, end, row.block_size, kind, whole);
    quantize_blocks(row, values, end, row.depth, row.depth - end, AC_ROWS_BY_BLOCK, NULL);
    memset(row.bytes + row.depth, 0, AC_LONG_PIECE);
}

/* Its pieces are `step` apart. Returns what the row's zero point takes off each value. */
static float fill_pieces(row_piece *piece, int step, int place, staged_row row, size_t length)
{
    float zero = 0;
    for (size_t k = 0, end = row.block_size; k < row.depth; end += row.block_size, row.scales++) {
        float scale = row.scales->scale;
        if (row.scales->inverse == 0)
            scale *= 0; /* so that zeros give exact zeros */
        zero = scale * (float)(row.scales->zero_point - 128);
        for (; k < end && k < row.depth; k += length, piece += step)
            fill_piece(piece, place, row.bytes + k, length, scale);
    }
    return zero;
}

static void prepare_a(ac_product_block *block, const ac_product *product, void *scratch)
{
    const ac_hybrid_format *format = &product->hybrid;
    const scratch_layout at = lay_out(product, block->rows);
    const staged_row staged = {
        .bytes = ac_advance(scratch, at.bytes_offset),
        .scales = ac_advance(scratch, at.scales_offset),
        .depth = (size_t)product->depth,
        .block_size = (size_t)(format->rows == AC_ROWS_BY_BLOCK ? format->block_size
                                                                : ac_max(product->depth, 1)),
    };
    prepared_rows *rows = block->prepared = scratch;
    row_piece *pieces = ac_advance(scratch, at.pieces_offset);
    rows->layout = ac_block_layout_of(product, shape);
    rows->units = (block->rows + UNIT_ROWS - 1) / UNIT_ROWS;
    rows->pieces = pieces;
    for (size_t first = 0, row = 0; first < rows->units;) {
        int units = units_from(first, rows->units);
        if ((first + units) * UNIT_ROWS > block->rows) /* half a unit has no row */
            memset(pieces, 0, units * rows->layout.pieces * sizeof *pieces);
        for (int i = 0; i < units * UNIT_ROWS && row < block->rows; i++, row++) {
            quantize_row(staged, ac_advance(block->a, row * block->a_stride), format->rows,
                         block->a_scale);
            rows->zeros[row] = fill_pieces(pieces + i / UNIT_ROWS, units, i % UNIT_ROWS, staged,
                                           rows->layout.piece);
        }
        pieces += units * rows->layout.pieces;
        first += units;
    }
}

/* A float for each column, in the lanes of a vector of sums. */
SIMD_INLINE vf32 load_columns(const void *floats, int vector)
{
#ifdef AC_SIMD_I8MM
    return (vf32)vld1q_dup_u64((const uint64_t *)floats + vector);
#else
    return f32_load((const float *)floats + vector * F32_LANES);
#endif
}

/* Takes SHIFTER off the finished sums, and multiplies them by the scales of their rows. */
SIMD_INLINE void scale_sums(vf32 values[][VECTORS], const row_piece *a, int units, int vectors)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    EACH (i, units * vectors) {
        const int u = i / vectors, v = i % vectors;
        values[u][v] = f32_fma(f32_splat(a[u].offset), values[u][v], f32_splat(a[u].scales[0]));
    }
#else
    vf32 scales[TALL_UNITS];
    EACH (u, units) {
        scales[u] = f32_pinned((vf32)load_term(a[u].scales));
        EACH (v, vectors)
            values[u][v] = f32_pinned(f32_subtract(values[u][v], f32_splat(SHIFTER)));
    }
    EACH (i, units * vectors) {
        const int u = i / vectors, v = i % vectors;
        values[u][v] = f32_pinned(f32_multiply(values[u][v], scales[u]));
    }
#endif
}

typedef struct tile {
    vf32 totals[TALL_UNITS][VECTORS];
} tile;

/* `first` is the tile's first vector in the panel. */
SIMD_INLINE void add_piece(tile *so_far, const row_piece *a, const block_walk *at,
                           const ac_block_layout *layout, int first, int units, int vectors)
{
    piece_sum sums[TALL_UNITS][VECTORS];
    EACH (i, units * vectors)
        sums[i / vectors][i % vectors] = begin_sum(a[i / vectors].starts);
    const uint8_t *words = at->words + first * SIMD_BYTES;
    SIMD_FORGET(words); /* or each load gets an offset in a register of its own */
    add_half(sums, a, words, 0, units, vectors);
    if (__builtin_expect(layout->piece == AC_LONG_PIECE, true))
        add_half(sums, a, words, 1, units, vectors);
    vf32 values[TALL_UNITS][VECTORS], scales[VECTORS];
    EACH (v, vectors) {
        scales[v] = f32_pinned(load_columns(at->tables, first + v));
        EACH (u, units)
            values[u][v] = (vf32)end_sum(sums[u][v], a[u].starts);
    }
    scale_sums(values, a, units, vectors);
    EACH (i, units * vectors) {
        const int u = i / vectors, v = i % vectors;
        so_far->totals[u][v] = f32_fma_in_place(so_far->totals[u][v], values[u][v], scales[v]);
    }
    if (!layout->has_zero_points)
        return;
    EACH (v, vectors) {
        vf32 below = f32_subtract(f32_splat(MIDDLE), zero_points_of(at, COLUMNS, first + v));
        below = f32_multiply(below, scales[v]);
        EACH (u, units)
            so_far->totals[u][v] =
                f32_fma_in_place(so_far->totals[u][v], below, (vf32)load_term(a[u].sums));
    }
}

/* Adds what the panel's header has for a row of totals, and stores them. */
SIMD_INLINE void finish_row(const ac_product_block *block, size_t row, size_t column,
                            const vf32 *totals, int vectors)
{
    const float *biases = (const float *)block->panel + column, *sums = biases + COLUMNS;
    vf32 values[VECTORS], zero = f32_splat(-((const prepared_rows *)block->prepared)->zeros[row]);
    EACH (v, vectors / UNIT_ROWS) {
#ifdef AC_SIMD_I8MM
        int64x2_t left = (int64x2_t)totals[2 * v], right = (int64x2_t)totals[2 * v + 1];
        values[v] = (vf32)(row % 2 ? vzip2q_s64(left, right) : vzip1q_s64(left, right));
#else
        values[v] = totals[v];
#endif
        values[v] = f32_add(f32_fma(values[v], zero, f32_load(sums + v * F32_LANES)),
                            f32_load(biases + v * F32_LANES));
    }
    store_floats(block, row, column, values, vectors / UNIT_ROWS);
}

SIMD_INLINE void multiply_tile(const ac_product_block *block, prefetcher *ahead, size_t unit,
                               int first, int units, int vectors)
{
    const prepared_rows *rows = block->prepared;
    const ac_block_layout layout = rows->layout;
    const row_piece *start = rows->pieces + unit * layout.pieces;
    const row_piece *end = start + units * layout.pieces;
    tile so_far;
    EACH (i, units * vectors)
        so_far.totals[i / vectors][i % vectors] = f32_splat(0);
    block_walk at = {.words = ac_advance(block->panel, sizeof(float[2][COLUMNS]))};
    for (int plane = 0; plane < layout.planes; plane++, at.pieces_left = 0) {
        for (const row_piece *a = start; a < end; a += units, at.words += layout.piece_bytes) {
            if (units == 1) {
                prefetch_stream(at.words, COLUMNS * (AC_LONG_PIECE / 2 + (int)sizeof(float)));
            } else {
                EACH (line, SIMD_BYTES / 16)
                    prefetch(ahead);
            }
            enter_piece(&at, &layout);
            add_piece(&so_far, a, &at, &layout, first, units, vectors);
        }
    }
    EACH (r, units * UNIT_ROWS) {
        size_t row = unit * UNIT_ROWS + r;
        if (r % UNIT_ROWS == 0 || row < block->rows)
            finish_row(block, row, (size_t)first * VECTOR_COLUMNS, so_far.totals[r / UNIT_ROWS],
                       vectors);
    }
}

/* Kept apart from the others, this has no registers to save and nothing to set up. */
__attribute__((noinline)) static void multiply_unit(const ac_product_block *block, size_t unit)
{
    multiply_tile(block, NULL, unit, 0, 1, VECTORS);
}

__attribute__((noinline)) static void multiply_tall_tiles(const ac_product_block *block)
{
    const prepared_rows *rows = block->prepared;
    size_t tiles = (rows->units + TALL_UNITS - 1) / TALL_UNITS * (VECTORS / TALL_VECTORS);
    prefetcher ahead = prefetcher_of(block, tiles * rows->layout.pieces * (SIMD_BYTES / 16));
    for (size_t unit = 0; unit + 1 < rows->units; unit += units_from(unit, rows->units)) {
        for (int v = 0; (size_t)v * VECTOR_COLUMNS < block->columns; v += TALL_VECTORS) {
            if (units_from(unit, rows->units) == TALL_UNITS)
                multiply_tile(block, &ahead, unit, v, TALL_UNITS, TALL_VECTORS);
            else
                multiply_tile(block, &ahead, unit, v, 2, TALL_VECTORS);
        }
    }
}

static void multiply(const ac_product_block *block)
{
    size_t units = ((const prepared_rows *)block->prepared)->units;
    if (units % 2)
        multiply_unit(block, units - 1);
    if (units > 1)
        multiply_tall_tiles(block);
}

const ac_product_kernel AC_SIMD(ac_hybrid_nibbles) = {
    AC_BLOCK_KERNEL_FIELDS(shape, COLUMNS),
    .hybrid_kind = AC_HYBRID_NIBBLES,
    .tile_rows = TALL_UNITS * UNIT_ROWS,
    .a_value_bytes = 2,
    .prepare_a = prepare_a,
    .a_bytes = a_bytes,
    .multiply = {multiply},
};
