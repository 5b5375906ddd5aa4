#include "ops/vision/fast/fast.h"
#include "simd/simd.h"

enum { CIRCLE = 16, PAIRS = CIRCLE / 2 };

static const int8_t circle_x[CIRCLE] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};

SIMD_INLINE vu8 on_circle(const uint8_t *centre, ptrdiff_t stride, int place, size_t count)
{
    int x = circle_x[place], y = circle_x[(place + 12) % CIRCLE];
    return u8_load_first(centre + y * stride + x, count);
}

/* The best, over all arcs of nine, of the worst pixel on the arc. Eight pixels from an odd place
 * on serve two arcs: with the pixel before them, and with the one after. */
SIMD_INLINE vu8 best_arc(const vu8 *circle, vu8 (*worse)(vu8, vu8), vu8 (*better)(vu8, vu8))
{
    vu8 twos[PAIRS], fours[PAIRS], best = {0};
    EACH (i, PAIRS)
        twos[i] = worse(circle[2 * i + 1], circle[(2 * i + 2) % CIRCLE]);
    EACH (i, PAIRS)
        fours[i] = worse(twos[i], twos[(i + 1) % PAIRS]);
    EACH (i, PAIRS) {
        vu8 ends = better(circle[2 * i], circle[(2 * i + 9) % CIRCLE]);
        vu8 arc = worse(worse(fours[i], fours[(i + 2) % PAIRS]), ends);
        best = i ? better(best, arc) : arc;
    }
    return best;
}

SIMD_INLINE vu8 contrast(vu8 centre, vu8 bright, vu8 dark)
{
    return u8_max(u8_subtract_saturated(bright, centre), u8_subtract_saturated(centre, dark));
}

SIMD_INLINE vu8 score_vector(const uint8_t *src, ptrdiff_t stride, vu8 threshold, size_t count)
{
    /* Any arc holds north or south, and east or west, which rules most pixels out. */
    vu8 centre = u8_load_first(src, count), circle[CIRCLE];
    AC_UNROLL
    for (int place = 0; place < CIRCLE; place += 4)
        circle[place] = on_circle(src, stride, place, count);
    vu8 bound =
        contrast(centre, u8_min(u8_max(circle[0], circle[8]), u8_max(circle[4], circle[12])),
                 u8_max(u8_min(circle[0], circle[8]), u8_min(circle[4], circle[12])));
    if (!simd_any(u8_subtract_saturated(bound, threshold)))
        return u8_splat(0);

    EACH (place, CIRCLE)
        if (place % 4)
            circle[place] = on_circle(src, stride, place, count);
    vu8 score =
        contrast(centre, best_arc(circle, u8_min, u8_max), best_arc(circle, u8_max, u8_min));
    return score & (vu8)(score > threshold);
}

static void score(uint8_t *scores, const uint8_t *src, ptrdiff_t stride, int threshold,
                  size_t count)
{
    vu8 limit = u8_splat((uint8_t)threshold);
    if (count < U8_LANES) {
        u8_store_first(scores, score_vector(src, stride, limit, count), count);
        return;
    }
    for (size_t next = 0; next < count; next += U8_LANES) {
        size_t x = next + U8_LANES <= count ? next : count - U8_LANES; /* the last one overlaps */
        u8_store(scores + x, score_vector(src + x, stride, limit, U8_LANES));
    }
}

SIMD_INLINE vu8 largest_of_three(const uint8_t *middle, size_t count)
{
    return u8_max(u8_max(u8_load_first(middle - 1, count), u8_load_first(middle, count)),
                  u8_load_first(middle + 1, count));
}

static void suppress(uint8_t *dst, const uint8_t *const *rows, size_t count)
{
    const uint8_t *above = rows[0], *middle = rows[1], *below = rows[2];
    for (size_t x = 0; x < count; x += U8_LANES) {
        size_t left = count - x;
        vu8 own = u8_load_first(middle + x, left);
        vu8 earlier =
            u8_max(largest_of_three(above + x, left), u8_load_first(middle + x - 1, left));
        vu8 later = u8_max(largest_of_three(below + x, left), u8_load_first(middle + x + 1, left));
        u8_store_first(dst + x, own & (vu8)((own >= earlier) & (own > later)), left);
    }
}

static size_t find(int32_t *positions, const uint8_t *scores, size_t count)
{
    size_t found = 0;
    for (size_t x = 0; x < count; x += U8_LANES) {
        vu8 values = u8_load_first(scores + x, count - x);
        for (uint64_t bits = simd_any(values) ? s8_bits(values != 0) : 0; bits; bits &= bits - 1)
            positions[found++] = (int32_t)x + __builtin_ctzll(bits);
    }
    return found;
}

const ac_fast_kernels AC_SIMD(ac_fast_table) = {score, suppress, find};
