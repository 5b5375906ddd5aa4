/* Filters that compare the values in a window. */
#include "row_window.cl"

/* Each row finishes the one above it, and begins its own. */
kernel void non_maxima_suppression3x3(STENCIL, IMAGE(dst))
{
    GUARD_WANTED(non_maxima_suppression3x3);
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    VECTOR(TAP, 8) zero = 0, kept = 0, left = 0, middle = 0, right = 0;
    for (int y = -2; y < strip.rows; y++) {
        stencil_taps row = taps_across(strip, 1, y + 1);
        kept =
            select(zero, kept, (middle > row.at[0]) & (middle > row.at[1]) & (middle > row.at[2]));
        if (y >= 0)
            STORE_STRIP(T, CONVERT(T, 8, kept), dst, strip, y);
        VECTOR(TAP, 8) own = row.at[1];
        kept = select(zero, own,
                      (own >= left) & (own >= middle) & (own >= right) & (own >= row.at[0]) &
                          (own > row.at[2]));
        left = row.at[0];
        middle = own;
        right = row.at[2];
    }
}

#if !IS_FLOAT(T)

INLINE short8 smallest(stencil_taps of)
{
    return min(min(of.at[0], of.at[1]), of.at[2]);
}

INLINE short8 largest(stencil_taps of)
{
    return max(max(of.at[0], of.at[1]), of.at[2]);
}

INLINE short8 middle_of(short8 a, short8 b, short8 c)
{
    return max(min(a, b), min(max(a, b), c));
}

INLINE short8 middle(stencil_taps of)
{
    return middle_of(of.at[0], of.at[1], of.at[2]);
}

/* With each row sorted, only three of the nine can be the median. */
INLINE short8 median(stencil_taps lows, stencil_taps middles, stencil_taps highs)
{
    return middle_of(largest(lows), middle(middles), smallest(highs));
}

/* The compiler drops the windows that `result` does not use. */
#define RANK_FILTER(name, result)                                                                  \
    kernel void name(STENCIL, IMAGE(dst))                                                          \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dst);                                                                           \
        row_window low_rows = {0}, middle_rows = {0}, high_rows = {0};                             \
        for (int y = -2; y < strip.rows; y++) {                                                    \
            stencil_taps taps = taps_across(strip, 1, y + 1);                                      \
            ROLL(lows, low_rows, 1, smallest(taps));                                               \
            ROLL(middles, middle_rows, 1, middle(taps));                                           \
            ROLL(highs, high_rows, 1, largest(taps));                                              \
            if (y >= 0)                                                                            \
                STORE_STRIP(uchar, convert_uchar8(result), dst, strip, y);                         \
        }                                                                                          \
    }

RANK_FILTER(median3x3, median(lows, middles, highs))
RANK_FILTER(dilate, largest(highs))
RANK_FILTER(erode, smallest(lows))

#endif
