#include "ops/neural/pooling/quantized_pooling.h"
#include "ops/quantized_common/layer_simd.h"

/* 16 bits hold the sum of this many bytes. */
enum { SHORT_SUM = 256 };

SIMD_INLINE vu8 requantized(vs32 *centered, const ac_byte_patches *own)
{
    fixed_multiplier by = fixed_multiplier_of(f32_splat(own->multiplier));
    EACH (i, 4)
        centered[i] = s32_requantize(centered[i], by);
    return u8_from_centered(centered, own->to);
}

SIMD_INLINE void add_widened(vs32 *totals, u16_pair sums)
{
    EACH (half, 2) {
        totals[2 * half] += (vs32)u16_widen_low(sums.half[half]);
        totals[2 * half + 1] += (vs32)u16_widen_high(sums.half[half]);
    }
}

SIMD_INLINE vu8 sum_at(const uint8_t *src, size_t count, const ac_byte_patches *own)
{
    vs32 start = s32_splat(-(int32_t)(own->rows * own->columns) * own->from.zero_point);
    vs32 totals[4] = {start, start, start, start};
    u16_pair sums = {0};
    size_t room = SHORT_SUM;
    for (size_t y = 0; y < own->rows; y++) {
        const uint8_t *tap = src + y * own->row_step;
        for (size_t x = 0; x < own->columns; x++, tap += own->column_step) {
            vu8 bytes = u8_load_first(tap, count) ^ own->from.flip;
            sums.half[0] += u8_widen_low(bytes);
            sums.half[1] += u8_widen_high(bytes);
            if (__builtin_expect(--room == 0, 0)) {
                add_widened(totals, sums);
                sums = (u16_pair){0};
                room = SHORT_SUM;
            }
        }
    }
    add_widened(totals, sums);
    return requantized(totals, own);
}

/* A minimum is the maximum of the inverted bytes. The usual windows have constant sizes. */
SIMD_INLINE vu8 largest_at(const uint8_t *src, size_t count, const ac_byte_patches *own,
                           size_t rows, size_t columns, uint8_t flip)
{
    vu8 largest = {0};
    _Pragma("GCC unroll 3") for (size_t y = 0; y < rows; y++)
    {
        _Pragma("GCC unroll 3") for (size_t x = 0; x < columns; x++)
        {
            vu8 bytes = u8_load_first(src + y * own->row_step + x * own->column_step, count);
            largest = u8_max(largest, bytes ^ flip);
        }
    }
    return largest;
}

SIMD_INLINE vu8 fold_at(ac_byte_fold fold, size_t side, const uint8_t *src, size_t count,
                        const ac_byte_patches *own)
{
    if (fold == AC_BYTE_SUM)
        return sum_at(src, count, own);
    uint8_t inversion = fold == AC_BYTE_MIN ? UINT8_MAX : 0;
    vu8 extreme = largest_at(src, count, own, side ? side : own->rows, side ? side : own->columns,
                             own->from.flip ^ inversion) ^
                  inversion;
    if (side || (own->multiplier == 1 && own->from.zero_point == own->to.zero_point))
        return extreme ^ own->to.flip;
    vs32 centered[4];
    EACH (i, 4)
        centered[i] = s32_centered(extreme ^ own->from.flip, own->from, i);
    return requantized(centered, own);
}

/* The last vector of the tensor's last pixels, which cannot be loaded whole. */
__attribute__((noinline)) static vu8 fold_at_end(ac_byte_fold fold, const uint8_t *src,
                                                 size_t count, const ac_byte_patches *own)
{
    return fold_at(fold, 0, src, count, own);
}

/* A `side` other than 0 is that of a square window whose result needs no requantisation. */
SIMD_INLINE void pool(ac_byte_fold fold, size_t side, const ac_byte_patches *patches)
{
    const ac_byte_patches own = *patches;
    size_t reach =
        own.rows ? (own.rows - 1) * own.row_step + (own.columns - 1) * own.column_step : 0;
    for (size_t pixel = 0; pixel < own.pixels; pixel++) {
        const uint8_t *src = own.src + pixel * own.src_step;
        uint8_t *dst = own.dst + pixel * own.dst_step;
        for (size_t next = 0; next < own.channels; next += U8_LANES) {
            /* The last vector overlaps the one before, if there is one. */
            size_t first = next && next + U8_LANES > own.channels ? own.channels - U8_LANES : next;
            size_t count = own.channels - first;
            bool is_readable = count >= U8_LANES || (size_t)(own.src_end - src) >= reach + U8_LANES;
            vu8 result = is_readable ? fold_at(fold, side, src + first, U8_LANES, &own)
                                     : fold_at_end(fold, src, count, patches);
            u8_store_first(dst + first, result, count);
        }
    }
}

static void pool_sum(const ac_byte_patches *patches)
{
    pool(AC_BYTE_SUM, 0, patches);
}

static void pool_max(const ac_byte_patches *patches)
{
    bool is_plain = patches->rows == patches->columns && patches->multiplier == 1 &&
                    patches->from.zero_point == patches->to.zero_point;
    if (is_plain && patches->rows == 3)
        pool(AC_BYTE_MAX, 3, patches);
    else if (is_plain && patches->rows == 2)
        pool(AC_BYTE_MAX, 2, patches);
    else
        pool(AC_BYTE_MAX, 0, patches);
}

static void pool_min(const ac_byte_patches *patches)
{
    pool(AC_BYTE_MIN, 0, patches);
}

/* Lanes beyond the end are 0. */
SIMD_INLINE vu8 load_flipped(const uint8_t *bytes, size_t count, uint8_t flip)
{
    if (count >= U8_LANES)
        return u8_load(bytes) ^ flip;
    vu8 numbers = (vu8)(s32_lane_numbers() * 0x04040404 + 0x03020100);
    return (u8_load_first(bytes, count) ^ flip) & (vu8)(numbers < (uint8_t)count);
}

static int32_t sum_along(const uint8_t *bytes, size_t count, uint8_t flip)
{
    vu16 sums = {0};
    for (size_t done = 0; done < count; done += U8_LANES) {
        vu16 pairs = (vu16)load_flipped(bytes + done, count - done, flip);
        sums += (pairs & 0xff) + (pairs >> 8);
    }
    /* Floats hold such sums exactly. */
    return (int32_t)f32_sum(f32_from_s32((vs32)(((vu32)sums & 0xffff) + ((vu32)sums >> 16))));
}

static uint8_t largest_along(const uint8_t *bytes, size_t count, uint8_t flip)
{
    vu8 largest = {0};
    for (size_t done = 0; done < count; done += U8_LANES)
        largest = u8_max(largest, load_flipped(bytes + done, count - done, flip));
    largest = u8_max(largest, (vu8)((vu32)largest >> 16));
    largest = u8_max(largest, (vu8)((vu32)largest >> 8));
    return (uint8_t)f32_largest(f32_from_s32((vs32)largest & 0xff));
}

static void finish(const int32_t *totals, const ac_byte_patches *patches)
{
    for (size_t done = 0; done < patches->channels; done += U8_LANES) {
        vs32 centered[4];
        memcpy(centered, totals + done, sizeof centered);
        u8_store(patches->dst + done, requantized(centered, patches));
    }
}

const ac_byte_pooling_kernels AC_SIMD(ac_byte_pooling) = {
    {pool_sum, pool_max, pool_min}, sum_along, largest_along, finish};
