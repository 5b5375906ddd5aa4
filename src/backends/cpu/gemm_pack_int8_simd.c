/* Brings both factors of the 8-bit product into the form that the tiles read. */
#include "backends/cpu/gemm_int8_tile.h"
#include "simd/transpose.h"

/* Walks the depth of a column in the order of its memory. */
typedef struct walk {
    struct axis {
        size_t size, stride, step; /* the step is in the depth */
        size_t index;
    } axes[3]; /* innermost first */
    size_t offset, k;
} walk;

static walk walk_of(const ac_int8_column *column)
{
    walk result = {0};
    size_t step = 1;
    for (int i = 0; i < 3; i++) {
        struct axis next = {(size_t)column->sizes[2 - i], column->strides[2 - i], step, 0};
        step *= next.size;
        int place = i;
        for (; place > 0 && next.size > 1 &&
               (result.axes[place - 1].size == 1 || result.axes[place - 1].stride > next.stride);
             place--)
            result.axes[place] = result.axes[place - 1];
        result.axes[place] = next;
    }
    return result;
}

SIMD_INLINE void walk_on(walk *at)
{
    EACH (i, 3) {
        struct axis *axis = &at->axes[i];
        at->offset += axis->stride;
        at->k += axis->step;
        if (++axis->index < axis->size)
            return;
        axis->index = 0;
        at->offset -= axis->size * axis->stride;
        at->k -= axis->size * axis->step;
    }
}

/* Up to 16 steps of a walk: where each lies in a column, and its row of the panel. */
typedef struct stretch {
    size_t count, offsets[TILE_BYTES];
    int8_t *rows[TILE_BYTES];
} stretch;

/* A whole stretch without gaps, of `size` columns from `first` on. The size is 8 or 16. */
SIMD_INLINE void transpose_stretch(const stretch *steps, const uint8_t *const *columns, int first,
                                   size_t size)
{
    tile_row rows[TILE_BYTES];
    EACH (i, TILE_BYTES)
        rows[i] = tile_load(columns[first + i % size] + steps->offsets[0]);
    tile_transpose(rows, 1);
    EACH (i, TILE_BYTES)
        memcpy(steps->rows[i] + first, &rows[i], size);
}

__attribute__((noinline)) static void transpose_columns(const stretch *steps,
                                                        const uint8_t *const *columns, int width)
{
    if (COLUMN_STEP % TILE_BYTES && width < TILE_BYTES)
        transpose_stretch(steps, columns, 0, TILE_BYTES / 2);
    for (int first = 0; COLUMNS / TILE_BYTES && first + TILE_BYTES <= width; first += TILE_BYTES)
        transpose_stretch(steps, columns, first, TILE_BYTES);
}

static void copy_stretch(const stretch *steps, const uint8_t *const *columns, int count,
                         bool are_adjacent)
{
    for (size_t i = 0; i < steps->count; i++) {
        if (are_adjacent)
            memcpy(steps->rows[i], columns[0] + steps->offsets[i], (size_t)count);
        for (int j = 0; !are_adjacent && j < count; j++)
            steps->rows[i][j] = (int8_t)columns[j][steps->offsets[i]];
    }
}

/* Fills [length][width], leaving any values beyond `count` in a row. */
static void fill_rows(int8_t *rows, size_t length, const ac_int8_column *given, int count,
                      int width)
{
    const uint8_t *columns[COLUMNS];
    bool are_adjacent = length > 0;
    for (int i = 0; i < COLUMNS; i++) {
        columns[i] = given[ac_min(i, count - 1)].data;
        are_adjacent = are_adjacent && (i >= count || columns[i] == columns[0] + i);
    }
    walk at = walk_of(given);
    for (size_t done = 0; done < length; done += TILE_BYTES) {
        stretch steps;
        steps.count = length - done < TILE_BYTES ? length - done : TILE_BYTES;
        bool is_run = steps.count == TILE_BYTES;
        for (size_t i = 0; i < steps.count; i++, walk_on(&at)) {
            steps.offsets[i] = at.offset;
            steps.rows[i] = rows + at.k * (size_t)width;
            is_run &= at.offset == steps.offsets[0] + i;
        }
        if (is_run)
            transpose_columns(&steps, columns, width);
        else
            copy_stretch(&steps, columns, count, are_adjacent);
    }
}

/* Flips GROUP rows, and brings the values of each column together. */
SIMD_INLINE void group_rows(int8_t *values, uint8_t flip, size_t width)
{
    enum { PARTS = (COLUMNS + TILE_BYTES - 1) / TILE_BYTES };
    const size_t size = width < TILE_BYTES ? width : TILE_BYTES;
    tile_row parts[PARTS][GROUP] = {0};
    EACH (part, (ptrdiff_t)(width / size)) {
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
    EACH (i, (ptrdiff_t)(width * GROUP / TILE_BYTES))
        tile_store(values + i * TILE_BYTES, parts[i / GROUP][i % GROUP]);
    if (width * GROUP < TILE_BYTES)
        memcpy(values, parts, width * GROUP);
}

/* Takes what A's zero point adds out of the biases: it meets each weight less B's zero point. */
SIMD_INLINE void finish_panel(panel *weights, const ac_gemm_int8 *gemm, int vectors)
{
    const size_t width = (size_t)vectors * F32_LANES;
    static const value ones[8] = {1, 1, 1, 1, 1, 1, 1, 1}, *const row = ones;
    tile sums = {0};
    const size_t depth = (size_t)gemm->depth;
    const uint8_t flip = gemm->b.flip;
    for (size_t k = 0; k < depth; k += GROUP)
        group_rows(weights->values + k * width, flip, width);
    for (size_t k = 0; k < depth; k += STEP)
        add_products(&sums, &row, 0, weights->values + k * width, STEP, 1, vectors);
    turn_tile(&sums, 1, vectors);
    EACH (v, vectors) {
        vs32 steps = sums.at[0][v] - (int32_t)gemm->length * gemm->b.zero_point;
        weights->biases[v] = s32_add_wrapping(weights->biases[v], steps * -gemm->a.zero_point);
    }
}

void AC_INT8(ac_gemm_int8_pack)(void *memory, const ac_gemm_int8 *gemm,
                                const ac_int8_column *columns, int count)
{
    panel *weights = memory;
    int32_t biases[4 * F32_LANES];
    float multipliers[4 * F32_LANES];
    for (int i = 0; i < 4 * F32_LANES; i++) {
        biases[i] = i < count ? columns[i].bias : 0;
        multipliers[i] = i < count ? columns[i].multiplier : 1;
    }
    memcpy(weights->biases, biases, sizeof weights->biases);
    prepare_byte_multipliers(&weights->multipliers, multipliers, biases, count, gemm->length);

    int width = (int)ac_round_up(count, COLUMN_STEP);
    fill_rows(weights->values, (size_t)gemm->length, columns, count, width);
    memset(weights->values + gemm->length * width, gemm->b.flip,
           (size_t)((gemm->depth - gemm->length) * width));
    WITH_VECTORS(count, finish_panel, weights, gemm);
}

/* `size` is a constant power of two. */
SIMD_INLINE void copy_piece(uint8_t *dst, const uint8_t *src, size_t size, vu8 flips)
{
    if (size >= SIMD_BYTES) {
        EACH (i, (ptrdiff_t)(size / SIMD_BYTES))
            u8_store(dst + i * SIMD_BYTES, u8_load(src + i * SIMD_BYTES) ^ flips);
    } else if (size >= TILE_BYTES) {
        EACH (i, (ptrdiff_t)(size / TILE_BYTES))
            tile_store(dst + i * TILE_BYTES, tile_load(src + i * TILE_BYTES) ^ flips[0]);
    } else {
        uint64_t word = 0;
        memcpy(&word, src, size);
        word ^= flips[0] * 0x0101010101010101u;
        memcpy(dst, &word, size);
    }
}

/* A run's last piece overlaps the one before. Unless the runs are long, each has just two. */
SIMD_INLINE void copy_in_pieces(ac_int8_runs runs, vu8 flips, size_t size, bool are_long)
{
    size_t last = runs.length - size;
    for (size_t outer = 0; outer < runs.counts[0]; outer++) {
        const uint8_t *src = runs.src + outer * runs.src_strides[0];
        uint8_t *dst = runs.dst + outer * runs.dst_strides[0];
        for (size_t inner = 0; inner < runs.counts[1]; inner++) {
            const uint8_t *from = src + inner * runs.src_strides[1];
            uint8_t *to = dst + inner * runs.dst_strides[1];
            for (size_t done = 0; are_long ? done < last : done == 0; done += size)
                copy_piece(to + done, from + done, size, flips);
            copy_piece(to + last, from + last, size, flips);
        }
    }
}

void AC_INT8(ac_gemm_int8_copy)(const ac_int8_runs *runs, uint8_t flip)
{
    vu8 flips = u8_splat(flip);
    if (runs->length >= 64) {
        copy_in_pieces(*runs, flips, 64, true);
    } else if (runs->length > 32) {
        copy_in_pieces(*runs, flips, 32, false);
    } else if (runs->length > 16) {
        copy_in_pieces(*runs, flips, 16, false);
    } else if (runs->length >= 8) {
        copy_in_pieces(*runs, flips, 8, false);
    } else if (runs->length >= 4) {
        copy_in_pieces(*runs, flips, 4, false);
    } else if (runs->length >= 2) {
        copy_in_pieces(*runs, flips, 2, false);
    } else if (runs->length == 1) {
        copy_in_pieces(*runs, flips, 1, false);
    }
}

SIMD_INLINE vs32 add_bytes(vs32 sums, vu8 bytes)
{
#ifdef SIMD_HAS_BYTE_DOT
    return s32_add_dots(sums, (vs32)bytes, (vs32)u8_splat(1));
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

void AC_INT8(ac_gemm_int8_sum_rows)(int32_t *terms, const ac_gemm_int8_block *block, size_t length,
                                    int32_t factor)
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

#ifndef SIMD_HAS_BYTE_DOT
void AC_INT8(ac_gemm_int8_widen)(int16_t *values, const uint8_t *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += U8_LANES) {
        vu8 some = u8_load_first(bytes + done, count - done);
        s16_store(values + done, (vs16)u8_widen_low(some));
        s16_store(values + done + U16_LANES, (vs16)u8_widen_high(some));
    }
}
#endif
