#include "ops/vision/pyramid/pyramid.h"
#include "simd/simd.h"

SIMD_INLINE vu16 binomial(vu16 a, vu16 b, vu16 c, vu16 d, vu16 e)
{
    return a + e + ((b + c + d) << 2) + (c << 1);
}

/* A lane holds an even and an odd pixel. The sum of whole lanes wraps, but less the odd pixels'
 * part it is the sum of the even ones. */
SIMD_INLINE void blur_down_vector(uint16_t *even, uint16_t *odd, const uint8_t *const *rows,
                                  size_t x, size_t count)
{
    vu16 pairs[5];
    EACH (i, 5)
        pairs[i] = (vu16)u8_load_first(rows[i] + x, count);
    vu16 both = binomial(pairs[0], pairs[1], pairs[2], pairs[3], pairs[4]);
    vu16 high = binomial(pairs[0] >> 8, pairs[1] >> 8, pairs[2] >> 8, pairs[3] >> 8, pairs[4] >> 8);
    u16_store(even + x / 2, both - (high << 8));
    u16_store(odd + x / 2, high);
}

static void blur_down(uint16_t *even, uint16_t *odd, const uint8_t *const *rows, size_t count)
{
    /* Stores could change the caller's array, for all that the compiler knows. */
    const uint8_t *const own[] = {rows[0], rows[1], rows[2], rows[3], rows[4]};
    size_t x = 0;
    for (; x + U8_LANES <= count; x += U8_LANES)
        blur_down_vector(even, odd, own, x, U8_LANES);
    if (x < count)
        blur_down_vector(even, odd, rows, x, count - x);
}

SIMD_INLINE vu16 blur_across(const uint16_t *kept, const uint16_t *others)
{
    return binomial(u16_load(kept - 1), u16_load(others), u16_load(kept), u16_load(others + 1),
                    u16_load(kept + 1));
}

static void blur_half(uint8_t *dst, const uint16_t *kept, const uint16_t *others, size_t count)
{
    for (size_t x = 0; x < count; x += U8_LANES) {
        vu16 first = blur_across(kept + x, others + x) >> 8;
        vu16 second = blur_across(kept + x + U16_LANES, others + x + U16_LANES) >> 8;
        u8_store_first(dst + x, u8_narrow((vs16)first, (vs16)second), count - x);
    }
}

static void blur_all(uint8_t *line, const uint16_t *even, const uint16_t *odd, size_t count)
{
    for (size_t i = 0; 2 * i < count; i += U16_LANES) {
        vu16 left = blur_across(even + i, odd + i - 1), right = blur_across(odd + i, even + i);
        u8_store(line + 2 * i, (vu8)(left >> 8 | (right & 0xff00)));
    }
}

SIMD_INLINE vs16 load_bytes(const uint8_t *values, size_t count)
{
    return (vs16)(count >= U16_LANES ? u8_load_widened(values)
                                     : u8_widen_low(u8_load_first(values, count)));
}

SIMD_INLINE vs16 load_limited(const void *row, bool wide, size_t x, size_t count)
{
    if (!wide)
        return load_bytes((const uint8_t *)row + x, count - x);
    vs16 values = s16_load_first((const int16_t *)row + x, count - x);
    return s16_min(s16_max(values, s16_splat(-AC_EXPANSION_LIMIT)), s16_splat(AC_EXPANSION_LIMIT));
}

static void expand_down(int16_t *line, const void *const *rows, bool wide, bool between,
                        size_t count)
{
    for (size_t x = 0; x < count; x += U16_LANES) {
        vs16 middle = load_limited(rows[1], wide, x, count);
        vs16 below = load_limited(rows[2], wide, x, count);
        s16_store(line + x, between ? (middle + below) * 4
                                    : load_limited(rows[0], wide, x, count) + middle * 6 + below);
    }
}

static void expand_across(int16_t *fine, const int16_t *line, size_t count)
{
    for (size_t x = 0; x < count; x += U16_LANES) {
        /* Lanes past the end hold anything, so the sums are unsigned and may wrap. */
        const uint16_t *centre = (const uint16_t *)line + x;
        vu16 middle = u16_load(centre), right = u16_load(centre + 1);
        vu16 at = (vu16)((vs16)(u16_load(centre - 1) + middle * 6 + right + 32) >> 6);
        vu16 after = (vu16)((vs16)(middle + right + 8) >> 4);
        s16_store(fine + 2 * x, (vs16)(u16_widen_low(at) | u16_widen_low(after) << 16));
        s16_store(fine + 2 * x + U16_LANES,
                  (vs16)(u16_widen_high(at) | u16_widen_high(after) << 16));
    }
}

static void subtract(int16_t *dst, const uint8_t *src, const int16_t *fine, size_t count)
{
    for (size_t x = 0; x < count; x += U16_LANES)
        s16_store_first(dst + x,
                        s16_subtract_saturated(load_bytes(src + x, count - x), s16_load(fine + x)),
                        count - x);
}

SIMD_INLINE vs16 sum_at(const int16_t *src, const int16_t *fine, size_t x, size_t count)
{
    return s16_add_saturated(s16_load_first(src + x, count - x), s16_load(fine + x));
}

static void add(void *dst, bool wide, const int16_t *src, const int16_t *fine, size_t count)
{
    for (size_t x = 0; wide && x < count; x += U16_LANES)
        s16_store_first((int16_t *)dst + x, sum_at(src, fine, x, count), count - x);
    for (size_t x = 0; !wide && x < count; x += U8_LANES) {
        vs16 first = sum_at(src, fine, x, count);
        vs16 second = x + U16_LANES < count ? sum_at(src, fine, x + U16_LANES, count) : first;
        u8_store_first((uint8_t *)dst + x, u8_narrow(first, second), count - x);
    }
}

const ac_pyramid_kernels AC_SIMD(ac_pyramid_table) = {
    blur_down, blur_half, blur_all, expand_down, expand_across, subtract, add,
};
