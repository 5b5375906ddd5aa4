/* Brings both factors of the 8-bit product into the form that the tiles read. */
#include "backends/cpu/product/int8_tile.h"
#include "backends/cpu/product/pack_columns.h"
#include "simd/registers.h"

enum { LONGEST_PIECE = 64 };

/* Flips GROUP rows, and brings the values of each column together. */
SIMD_INLINE void group_rows(int8_t *values, uint8_t flip, size_t width)
{
    enum { PARTS = (COLUMNS + TILE_BYTES - 1) / TILE_BYTES };
    const size_t size = width < TILE_BYTES ? width : TILE_BYTES;
    tile_row parts[PARTS][GROUP] = {0};
    EACH (part, (int)(width / size)) {
        tile_row *rows = parts[part];
        EACH (i, GROUP) {
            memcpy(&rows[i], values + i * width + part * size, size);
            rows[i] ^= flip;
        }
        EACH (round, __builtin_ctz(GROUP)) {
            tile_row zipped[GROUP];
            EACH (i, GROUP)
                zipped[i] = tile_zip(rows[i / 2], rows[i / 2 + GROUP / 2], i % 2, 1);
            EACH (i, GROUP)
                rows[i] = zipped[i];
        }
    }
    EACH (i, (int)(width * GROUP / TILE_BYTES))
        tile_store(values + i * TILE_BYTES, parts[i / GROUP][i % GROUP]);
    if (width * GROUP < TILE_BYTES)
        memcpy(values, parts, width * GROUP);
}

/* Takes what A's zero point adds out of the biases: it meets each weight less B's zero point. */
SIMD_INLINE void finish_panel(panel *weights, const ac_product *product, int vectors)
{
    const size_t width = (size_t)vectors * F32_LANES;
    static const value ones[8] = {1, 1, 1, 1, 1, 1, 1, 1}, *const row = ones;
    tile sums = {0};
    const size_t depth = (size_t)product->padded_depth;
    const uint8_t flip = product->b.flip;
    for (size_t k = 0; k < depth; k += GROUP)
        group_rows(weights->values + k * width, flip, width);
    for (size_t k = 0; k < depth; k += STEP)
        add_products(&sums, &row, 0, weights->values + k * width, STEP, 1, vectors);
    turn_tile(&sums, 1, vectors);
    EACH (v, vectors) {
        vs32 steps = sums.at[0][v] - (int32_t)product->depth * product->b.zero_point;
        weights->biases[v] = s32_add_wrapping(weights->biases[v], steps * -product->a.zero_point);
    }
}

void AC_SIMD(ac_int8_pack_b)(void *memory, const ac_product *product, const ac_product_weights *b,
                             int64_t first, int64_t columns)
{
    panel *weights = memory;
    int count = (int)columns;
    int32_t biases[4 * F32_LANES];
    float multipliers[4 * F32_LANES];
    ac_pack_bias(biases, sizeof *biases, AC_COUNT(biases), b->bias, first, count);
    for (int i = 0; i < 4 * F32_LANES; i++)
        multipliers[i] =
            i < count && b->dst_scale != 0
                ? ac_requantization_multiplier((double)b->a_scale * ac_scale_at(b->info, first + i),
                                               b->dst_scale)
                : 1;
    memcpy(weights->biases, biases, sizeof weights->biases);
    prepare_byte_multipliers(&weights->multipliers, multipliers, biases, count, product->depth);

    int width = (int)ac_round_up(count, COLUMN_STEP);
    pack_columns(weights->values, (size_t)width, b, (size_t)count, 1);
    memset(weights->values + product->depth * width, product->b.flip,
           (size_t)((product->padded_depth - product->depth) * width));
    WITH_VECTORS(count, finish_panel, weights, product);
}

/* `size` is a constant: a power of two, or several vectors. */
SIMD_INLINE void copy_piece(uint8_t *dst, const uint8_t *src, size_t size, vu8 flips)
{
    if (size >= SIMD_BYTES) {
        /* All loads come first, so that an in-order core does not wait. */
        vu8 loaded[LONGEST_PIECE / SIMD_BYTES];
        EACH (i, (int)(size / SIMD_BYTES))
            loaded[i] = u8_load(src + i * SIMD_BYTES);
        EACH (i, (int)(size / SIMD_BYTES))
            u8_store(dst + i * SIMD_BYTES, loaded[i] ^ flips);
    } else if (size >= TILE_BYTES) {
        EACH (i, (int)(size / TILE_BYTES))
            tile_store(dst + i * TILE_BYTES, tile_load(src + i * TILE_BYTES) ^ flips[0]);
    } else {
        uint64_t word = 0;
        memcpy(&word, src, size);
        word ^= flips[0] * 0x0101010101010101u;
        memcpy(dst, &word, size);
    }
}

/* A run's last piece overlaps the one before. There are so many `pieces`, or any number for 0. */
SIMD_INLINE void copy_in_pieces(ac_product_runs runs, vu8 flips, size_t size, int pieces)
{
    size_t last = pieces == 1 ? 0 : runs.length - size;
    for (size_t outer = 0; outer < runs.counts[0]; outer++) {
        const uint8_t *src = runs.src + outer * runs.src_strides[0];
        uint8_t *dst = runs.dst + outer * runs.dst_strides[0];
        for (size_t inner = 0; inner < runs.counts[1]; inner++) {
            const uint8_t *from = src + inner * runs.src_strides[1];
            uint8_t *to = dst + inner * runs.dst_strides[1];
            for (size_t done = 0; pieces ? pieces == 2 && done == 0 : done < last; done += size)
                copy_piece(to + done, from + done, size, flips);
            copy_piece(to + last, from + last, size, flips);
        }
    }
}

SIMD_INLINE void copy_runs(const ac_product_runs *runs, vu8 flips)
{
    if (SIMD_BYTES == 16 && runs->length == 48) { /* three taps of 16 or 32 channels */
        copy_in_pieces(*runs, flips, 48, 1);
    } else if (SIMD_BYTES == 16 && runs->length == 96) {
        copy_in_pieces(*runs, flips, 48, 2);
    } else if (runs->length >= LONGEST_PIECE) {
        copy_in_pieces(*runs, flips, LONGEST_PIECE, 0);
    } else if (runs->length > 32) {
        copy_in_pieces(*runs, flips, 32, 2);
    } else if (runs->length > 16) {
        copy_in_pieces(*runs, flips, 16, 2);
    } else if (runs->length >= 8) {
        copy_in_pieces(*runs, flips, 8, 2);
    } else if (runs->length >= 4) {
        copy_in_pieces(*runs, flips, 4, 2);
    } else if (runs->length >= 2) {
        copy_in_pieces(*runs, flips, 2, 2);
    } else if (runs->length == 1) {
        copy_in_pieces(*runs, flips, 1, 1);
    }
}

void AC_SIMD(ac_int8_copy_a)(const ac_product_runs *runs, uint8_t flip)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    if (!flip) {
        copy_runs(runs, (vu8){0});
        return;
    }
#endif
    copy_runs(runs, u8_splat(flip));
}

SIMD_INLINE vs32 add_bytes(vs32 sums, vu8 bytes)
{
#ifdef SIMD_HAS_BYTE_DOT
    return s32_add_dots(sums, (vs32)bytes, (vs32)u8_splat(1));
#elif defined(AC_SIMD_PAIRS)
    return (vs32)vpadalq_s16((int32x4_t)sums, vpaddlq_s8((int8x16_t)bytes));
#else
    return s32_add_dots(sums, (vs32)(u8_widen_low(bytes) + u8_widen_high(bytes)),
                        (vs32)s16_splat(1));
#endif
}

SIMD_INLINE int32_t sum_lanes(vs32 sums)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    return vaddvq_s32((int32x4_t)sums);
#else
    int32_t total = 0;
    for (int lane = 0; lane < F32_LANES; lane++)
        total += sums[lane];
    return total;
#endif
}

/* The sum of the first `length` bytes of each of the block's rows, times a factor. */
static void sum_rows(int32_t *terms, const ac_product_block *block, size_t length, int32_t factor)
{
    const uint8_t *row = block->a;
    size_t rows = block->rows, stride = block->a_stride;
    if (length < U8_LANES) {
        for (size_t r = 0; r < rows; r++)
            terms[r] = factor *
                       sum_lanes(add_bytes(s32_splat(0), u8_load_first(row + r * stride, length)));
        return;
    }
    /* The last vector overlaps the one before, so only its new lanes count. */
    size_t last = length - U8_LANES;
    uint8_t is_new[U8_LANES] = {0};
    size_t overlap = (U8_LANES - length % U8_LANES) % U8_LANES;
    memset(is_new + overlap, UINT8_MAX, U8_LANES - overlap);
    vu8 mask = u8_load(is_new);
    for (size_t r = 0; r < rows; r++) {
        vs32 sums = add_bytes(s32_splat(0), u8_load(row + r * stride + last) & mask);
        for (size_t done = 0; done < last; done += U8_LANES)
            sums = add_bytes(sums, u8_load(row + r * stride + done));
        terms[r] = factor * sum_lanes(sums);
    }
}

/* Tiles read whole steps of the depth. Any values may pad a row, since B has zeros there. */
static void copy_unless_readable(ac_product_block *block, const ac_product *product, uint8_t *copy)
{
    size_t length = (size_t)product->depth, depth = (size_t)product->padded_depth;
    bool is_one_run = length == depth && block->a_stride == depth;
    if (block->a == copy || (!product->a.flip && (WIDENS ? is_one_run : length == depth)))
        return;
    ac_product_runs runs = {block->a,  copy, length, {1, block->rows}, {0, block->a_stride},
                            {0, depth}};
    if (is_one_run)
        runs = (ac_product_runs){block->a, copy, block->rows * depth, .counts = {1, 1}};
    AC_SIMD(ac_int8_copy_a)(&runs, product->a.flip);
    block->a = copy;
    block->a_stride = depth;
}

/* Scratch memory has the copy, the row terms, and the widened values with two vectors to spare. */
static size_t lay_out(size_t rows, size_t depth, size_t *terms_offset, size_t *wide_offset)
{
    size_t bytes = rows * depth;
    *terms_offset = ac_reserve(&bytes, rows * sizeof(int32_t));
    *wide_offset = ac_reserve(&bytes, WIDENS ? 2 * (rows * depth + SIMD_BYTES) : 0);
    return bytes;
}

size_t AC_SIMD(ac_int8_a_bytes)(const ac_product *product, size_t rows)
{
    size_t unused;
    return lay_out(rows, (size_t)product->padded_depth, &unused, &unused);
}

void AC_SIMD(ac_int8_prepare_a)(ac_product_block *block, const ac_product *product, void *scratch)
{
    size_t depth = (size_t)product->padded_depth, count = block->rows * depth, terms, wide;
    lay_out(block->rows, depth, &terms, &wide);
    copy_unless_readable(block, product, scratch);
    if (product->b.zero_point) {
        sum_rows(ac_advance(scratch, terms), block, (size_t)product->depth, -product->b.zero_point);
        block->row_terms = ac_advance(scratch, terms);
    }
    if (!WIDENS)
        return;
    const uint8_t *bytes = block->a;
    int16_t *values = ac_advance(scratch, wide);
    size_t done = 0;
    for (; done + LONGEST_PIECE <= count; done += LONGEST_PIECE) {
        vu8 loaded[LONGEST_PIECE / SIMD_BYTES];
        vs16 widened[2 * AC_COUNT(loaded)];
        EACH (i, AC_COUNT(loaded))
            loaded[i] = SIMD_PINNED(u8_load(bytes + done + i * U8_LANES));
        EACH (i, AC_COUNT(widened))
            widened[i] = (vs16)SIMD_PINNED(i % 2 ? u8_widen_high(loaded[i / 2])
                                                 : u8_widen_low(loaded[i / 2]));
        EACH (i, AC_COUNT(widened))
            s16_store(values + done + i * U16_LANES, widened[i]);
    }
    for (; done < count; done += U8_LANES) {
        vu8 some = u8_load_first(bytes + done, count - done);
        s16_store(values + done, (vs16)u8_widen_low(some));
        s16_store(values + done + U16_LANES, (vs16)u8_widen_high(some));
    }
    block->a = (const uint8_t *)values;
    block->a_stride = depth * sizeof *values;
}
