/* Copying a value twice does no harm, so a last vector overlaps the one before it. */
#include "backends/cpu/copy_block.h"

#include "simd/interleave.h"
#include "simd/transpose.h"

enum { SHORT_ROW_BYTES = 256 }; /* beyond this, memcpy is worth its call */

/* Whether the compiler's code for this instruction set has shuffles. */
#if defined(AC_SIMD_NEON) || defined(AC_SIMD_AVX2) || defined(AC_SIMD_AVX512)
enum { CAN_SHUFFLE = 1 };
#else
enum { CAN_SHUFFLE = 0 };
#endif

/* Starts of steps that cover `total`, which is at least one step. */
#define FOR_EACH_COVERING(start, total, step)                                                      \
    for (ptrdiff_t start = 0, start##_last = (total) - (step); start < (total);                    \
         start = start == start##_last           ? (total)                                         \
                 : start + (step) < start##_last ? start + (step)                                  \
                                                 : start##_last)

/* Rows of one to two units. With a constant unit each copy is one load and one store. */
SIMD_INLINE void copy_ends(ac_copy_block block, char *dst, const char *src, ptrdiff_t unit)
{
    ptrdiff_t last = block.columns * block.size - unit;
    for (ptrdiff_t y = 0; y < block.rows; y++) {
        memcpy(dst + y * block.dst_row, src + y * block.src_row, (size_t)unit);
        memcpy(dst + y * block.dst_row + last, src + y * block.src_row + last, (size_t)unit);
    }
}

static void copy_rows(const ac_copy_block *given, char *dst, const char *src)
{
    ac_copy_block block = *given;
    ptrdiff_t bytes = block.columns * block.size;
    if (bytes > SHORT_ROW_BYTES) {
        for (ptrdiff_t y = 0; y < block.rows; y++)
            memcpy(dst + y * block.dst_row, src + y * block.src_row, (size_t)bytes);
    } else if (bytes >= TILE_BYTES) {
        for (ptrdiff_t y = 0; y < block.rows; y++) {
            char *to = dst + y * block.dst_row;
            const char *from = src + y * block.src_row;
            for (ptrdiff_t x = 0; x < bytes - TILE_BYTES; x += TILE_BYTES)
                tile_store(to + x, tile_load(from + x));
            tile_store(to + bytes - TILE_BYTES, tile_load(from + bytes - TILE_BYTES));
        }
    } else if (bytes >= 8) {
        copy_ends(block, dst, src, 8);
    } else if (bytes >= 4) {
        copy_ends(block, dst, src, 4);
    } else if (bytes >= 2) {
        copy_ends(block, dst, src, 2);
    } else {
        copy_ends(block, dst, src, 1);
    }
}

SIMD_INLINE tile_row repeated(const char *value, ptrdiff_t size)
{
    typedef uint64_t words __attribute__((vector_size(TILE_BYTES)));
    uint64_t word = size == 1   ? *(const uint8_t *)value * 0x0101010101010101u
                    : size == 2 ? *(const uint16_t *)value * 0x0001000100010001u
                    : size == 4 ? *(const uint32_t *)value * 0x0000000100000001u
                                : *(const uint64_t *)value;
    return (tile_row)(words){word, word};
}

static void repeat_values(const ac_copy_block *given, char *dst, const char *src)
{
    ac_copy_block block = *given;
    ptrdiff_t last = block.columns * block.size - TILE_BYTES;
    for (ptrdiff_t y = 0; y < block.rows; y++) {
        tile_row values = repeated(src + y * block.src_row, block.size);
        char *row = dst + y * block.dst_row;
        for (ptrdiff_t x = 0; x < last; x += TILE_BYTES)
            tile_store(row + x, values);
        tile_store(row + last, values);
    }
}

/* Transposes `loads` rows of src, with the last repeated, and stores the first `stores` rows. */
SIMD_INLINE void move_tile(const ac_copy_block *block, char *dst, const char *src, ptrdiff_t loads,
                           ptrdiff_t stores, int size)
{
    tile_row rows[TILE_BYTES];
    EACH (i, TILE_BYTES / size)
        rows[i] = tile_load(src + (i < loads ? i : loads - 1) * block->src_step);
    tile_transpose(rows, size);
    EACH (i, TILE_BYTES / size)
        if (i < stores)
            tile_store(dst + i * block->dst_row, rows[i]);
}

/* Dense pixels of fewer channels than a tile's side are read or written a whole vector at a time.
 * That reaches into the next pixels, so the last few go value by value. */
SIMD_INLINE void transpose(ac_copy_block block, char *dst, const char *src, int size)
{
    const ptrdiff_t side = TILE_BYTES / size;
    if (block.rows >= side && block.columns >= side) {
        FOR_EACH_COVERING (y, block.rows, side)
            FOR_EACH_COVERING (x, block.columns, side)
                move_tile(&block, dst + y * block.dst_row + x * size,
                          src + x * block.src_step + y * size, side, side, size);
        return;
    }
    for (; block.columns < side && block.rows >= 2 * side; block.rows -= side) {
        move_tile(&block, dst, src, block.columns, side, size);
        dst += side * block.dst_row;
        src += TILE_BYTES;
    }
    for (; block.rows < side && block.columns >= 2 * side; block.columns -= side) {
        move_tile(&block, dst, src, side, block.rows, size);
        dst += TILE_BYTES;
        src += side * block.src_step;
    }
    ac_copy_block rest = block; /* a copy, so that the block itself can stay in registers */
    ac_copy_block_values(&rest, dst, src);
}

static void transpose_tiles(const ac_copy_block *block, char *dst, const char *src)
{
    if (block->size == 4)
        transpose(*block, dst, src, 4);
    else if (block->size == 2)
        transpose(*block, dst, src, 2);
    else
        transpose(*block, dst, src, 1);
}

SIMD_INLINE void zip(ac_copy_block block, char *dst, const char *src, int size)
{
    FOR_EACH_COVERING (y, block.rows * size, TILE_BYTES) {
        tile_row a = tile_load(src + y), b = tile_load(src + block.src_step + y);
        tile_store(dst + 2 * y, tile_zip(a, b, 0, size));
        tile_store(dst + 2 * y + TILE_BYTES, tile_zip(a, b, 1, size));
    }
}

/* Two planes become pairs, as in a shuffle of two groups of channels. */
static void zip_planes(const ac_copy_block *block, char *dst, const char *src)
{
    if (block->size == 4)
        zip(*block, dst, src, 4);
    else if (block->size == 2)
        zip(*block, dst, src, 2);
    else
        zip(*block, dst, src, 1);
}

static void join_rgb(const ac_copy_block *given, char *dst, const char *src)
{
    ac_copy_block block = *given;
    const uint8_t *red = (const uint8_t *)src, *green = red + block.src_step,
                  *blue = green + block.src_step;
    FOR_EACH_COVERING (y, block.rows, U8_LANES)
        pixels_store((uint8_t *)dst + 3 * y,
                     (vpixels){{u8_load(red + y), u8_load(green + y), u8_load(blue + y)}}, 3);
}

static void split_rgb(const ac_copy_block *given, char *dst, const char *src)
{
    ac_copy_block block = *given;
    FOR_EACH_COVERING (x, block.columns, U8_LANES) {
        vpixels pixels = pixels_load((const uint8_t *)src + 3 * x, 3);
        EACH (i, 3)
            u8_store((uint8_t *)dst + i * block.dst_row + x, pixels.of[i]);
    }
}

static ac_block_copy *choose_transposition(const ac_copy_block *block)
{
    ptrdiff_t side = TILE_BYTES / block->size;
    bool joins = block->dst_row == block->columns * block->size && block->rows >= side;
    bool splits = block->src_step == block->rows * block->size && block->columns >= side;
    if (joins && block->columns == 2)
        return zip_planes;
    if (joins && block->dst_row == 3 && block->rows >= U8_LANES)
        return join_rgb;
    if (splits && block->src_step == 3 && block->columns >= U8_LANES)
        return split_rgb;
    return joins || splits || ac_min(block->rows, block->columns) >= side ? transpose_tiles : NULL;
}

ac_block_copy *AC_SIMD(ac_choose_block_copy)(const ac_copy_block *block)
{
    if (block->dst_step != block->size)
        return NULL;
    if (block->src_step == block->size)
        return copy_rows;
    if (block->src_step == 0)
        return block->columns * block->size >= TILE_BYTES ? repeat_values : NULL;
    return CAN_SHUFFLE && block->src_row == block->size && block->size <= 4
               ? choose_transposition(block)
               : NULL;
}
