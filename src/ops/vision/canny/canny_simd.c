#include "ops/vision/canny/canny.h"
#include "simd/fixed_point.h"

enum { TANGENT_22_5 = 13573 }; /* of 2^15; that of 67.5 degrees is 2 more */

static void measure_l1(void *magnitudes, const int16_t *dx, const int16_t *dy, size_t width)
{
    int16_t *dst = magnitudes;
    for (size_t x = 0; x < width; x += U16_LANES)
        s16_store(dst + x, s16_abs(s16_load(dx + x)) + s16_abs(s16_load(dy + x)));
    dst[width] = 0;
}

static void measure_l2(void *magnitudes, const int16_t *dx, const int16_t *dy, size_t width)
{
    int32_t *dst = magnitudes;
    for (size_t x = 0; x < width; x += U16_LANES) {
        vs16 a = s16_load(dx + x), b = s16_load(dy + x);
        EACH (half, 2)
            s32_store(dst + x + half * F32_LANES,
                      s16_multiply_half(a, a, half) + s16_multiply_half(b, b, half));
    }
    dst[width] = 0;
}

/* Only comparisons with the pixel's own magnitude matter. So squares are narrowed to 16 bits as
 * saturated differences from it. */
SIMD_INLINE vs16 relative(const ac_canny_row *row, size_t x, vs32 low, vs32 high)
{
    const int32_t *own = (const int32_t *)row->middle + x;
    return s16_narrow(low - s32_load(own), high - s32_load(own + F32_LANES));
}

SIMD_INLINE vs16 magnitude_at(const ac_canny_row *row, size_t x, const void *line, int dx, bool l2)
{
    if (!l2)
        return s16_load((const int16_t *)line + x + dx);
    const int32_t *squares = (const int32_t *)line + x + dx;
    return relative(row, x, s32_load(squares), s32_load(squares + F32_LANES));
}

SIMD_INLINE vs16 exceeds(const ac_canny_row *row, size_t x, int32_t threshold, bool l2)
{
    if (!l2)
        return magnitude_at(row, x, row->middle, 0, l2) > (int16_t)threshold;
    return relative(row, x, s32_splat(threshold), s32_splat(threshold)) < 0;
}

SIMD_INLINE vs16 is_ridge(const ac_canny_row *row, size_t x, bool l2)
{
    vs16 dx = s16_load(row->dx + x), dy = s16_load(row->dy + x);
    vs16 run = s16_abs(dx), rise = s16_abs(dy), shallow = s16_scale(run, TANGENT_22_5);
    vs16 is_sloped = rise > shallow, is_upright = rise > shallow + run + run;
    vs16 is_rising = (dx ^ dy) >> 15;

    vs16 before = s16_select(is_rising, magnitude_at(row, x, row->above, 1, l2),
                             magnitude_at(row, x, row->above, -1, l2));
    vs16 after = s16_select(is_rising, magnitude_at(row, x, row->below, -1, l2),
                            magnitude_at(row, x, row->below, 1, l2));
    before = s16_select(is_upright, magnitude_at(row, x, row->above, 0, l2), before);
    after = s16_select(is_upright, magnitude_at(row, x, row->below, 0, l2), after);
    before = s16_select(is_sloped, before, magnitude_at(row, x, row->middle, -1, l2));
    after = s16_select(is_sloped, after, magnitude_at(row, x, row->middle, 1, l2));

    vs16 own = l2 ? s16_splat(0) : magnitude_at(row, x, row->middle, 0, l2);
    vs16 diagonal_penalty = is_sloped & ~is_upright;
    return (own > before) & (own + diagonal_penalty >= after);
}

SIMD_INLINE vs16 state_at(const ac_canny_row *row, size_t x, vs16 is_candidate, bool l2)
{
    vs16 state = s16_select(exceeds(row, x, row->thresholds.upper, l2), s16_splat(AC_CANNY_EDGE),
                            s16_splat(AC_CANNY_WEAK));
    return state & is_candidate & is_ridge(row, x, l2);
}

SIMD_INLINE void classify(uint8_t *dst, const ac_canny_row *row, bool l2)
{
    for (size_t x = 0; x < row->width; x += U8_LANES) {
        vs16 low = exceeds(row, x, row->thresholds.lower, l2);
        vs16 high = exceeds(row, x + U16_LANES, row->thresholds.lower, l2);
        vu8 states = {0};
        if (simd_any((vu8)(low | high)))
            states = u8_narrow(state_at(row, x, low, l2), state_at(row, x + U16_LANES, high, l2));
        u8_store_first(dst + x, states, row->width - x);
    }
}

static void classify_l1(uint8_t *dst, const ac_canny_row *restrict row)
{
    classify(dst, row, false);
}

static void classify_l2(uint8_t *dst, const ac_canny_row *restrict row)
{
    classify(dst, row, true);
}

SIMD_INLINE uint64_t seeds_at(const uint8_t *const *rows, size_t x, size_t count)
{
    vs8 is_weak = u8_load_first(rows[1] + x + 1, count) == AC_CANNY_WEAK;
    if (!simd_any((vu8)is_weak))
        return 0;
    vu8 around = {0};
    EACH (i, 9)
        around |= u8_load_first(rows[i / 3] + x + i % 3, count);
    return s8_bits(is_weak & ((vs8)around < 0));
}

static size_t find_seeds(int32_t *positions, const uint8_t *const *rows, size_t width)
{
    size_t found = 0;
    for (size_t x = 0; x + 2 < width; x += U8_LANES) {
        size_t left = width - 2 - x;
        uint64_t bits = left >= U8_LANES ? seeds_at(rows, x, U8_LANES) : seeds_at(rows, x, left);
        for (; bits; bits &= bits - 1)
            positions[found++] = (int32_t)x + 1 + __builtin_ctzll(bits);
    }
    return found;
}

static void finish(uint8_t *row, size_t width)
{
    for (size_t x = 0; x < width; x += U8_LANES)
        u8_store_first(row + x, (vu8)((vs8)u8_load_first(row + x, width - x) < 0), width - x);
}

const ac_canny_kernels AC_SIMD(ac_canny_table) = {
    .by_norm = {{measure_l1, classify_l1}, {measure_l2, classify_l2}},
    .find_seeds = find_seeds,
    .finish = finish,
};
