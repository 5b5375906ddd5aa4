/* Each kernel has the name of its operator. What it makes of a row rolls down the strip in a
 * window, so that it serves several rows of output. */
#include "stencil.cl"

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

/* The rows so far, as words: in a loop, a GPU would give each short a register of its own. */
typedef struct {
    uint4 rows[2 * MAX_RADIUS];
} row_window;

/* Gives `taps` the window's rows and then the newest, which pushes the oldest out. */
#define ROLL(taps, window, radius, newest)                                                         \
    stencil_taps taps;                                                                             \
    taps.at[2 * (radius)] = (newest);                                                              \
    UNROLL                                                                                         \
    for (int i = 2 * (radius) - 1; i >= 0; i--) {                                                  \
        taps.at[i] = as_short8(window.rows[i]);                                                    \
        window.rows[i] = as_uint4(taps.at[i + 1]);                                                 \
    }

/* Weights from the middle outward. Those before it are the same, or negated if the middle is 0. */
#define BOX (int4)(1, 1, 0, 0)
#define MIDDLE (int4)(1, 0, 0, 0)
#define SCHARR (int4)(10, 3, 0, 0)
#define BINOMIAL3 (int4)(2, 1, 0, 0)
#define BINOMIAL5 (int4)(6, 4, 1, 0)
#define BINOMIAL7 (int4)(20, 15, 6, 1)
#define SLOPE3 (int4)(0, 1, 0, 0)
#define SLOPE5 (int4)(0, 2, 1, 0)
#define SLOPE7 (int4)(0, 5, 4, 1)

#define DEFINE_WEIGH(name, type)                                                                   \
    INLINE type##8 name(stencil_taps taps, int radius, int4 weights)                               \
    {                                                                                              \
        type##8 sum = convert_##type##8(taps.at[radius]) * (type)weights.s0;                       \
        UNROLL                                                                                     \
        for (int i = 1; i <= radius; i++) {                                                        \
            type weight = i == 1 ? weights.s1 : i == 2 ? weights.s2 : weights.s3;                  \
            type##8 before = convert_##type##8(taps.at[radius - i]);                               \
            type##8 after = convert_##type##8(taps.at[radius + i]);                                \
            sum += (weights.s0 ? after + before : after - before) * weight;                        \
        }                                                                                          \
        return sum;                                                                                \
    }

DEFINE_WEIGH(weigh_unsigned, ushort)
DEFINE_WEIGH(weigh_short, short)
DEFINE_WEIGH(weigh_int, int)

#define SMOOTHING(name, radius, weights, divisor)                                                  \
    kernel void name(STENCIL, IMAGE(dst))                                                          \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dst);                                                                           \
        row_window window = {0};                                                                   \
        for (int y = -2 * radius; y < strip.rows; y++) {                                           \
            stencil_taps taps = taps_across(strip, radius, y + radius);                            \
            ROLL(down, window, radius, weigh_short(taps, radius, weights));                        \
            ushort8 sum = weigh_unsigned(down, radius, weights);                                   \
            if (y >= 0)                                                                            \
                STORE_STRIP(uchar, convert_uchar8(sum / (ushort)divisor), dst, strip, y);          \
        }                                                                                          \
    }

SMOOTHING(box3x3, 1, BOX, 9)
SMOOTHING(gaussian3x3, 1, BINOMIAL3, 16)
SMOOTHING(gaussian5x5, 2, BINOMIAL5, 256)

INLINE short8 weigh_sixteenths(stencil_taps taps, int radius, int4 weights)
{
    int8 sum = weigh_int(taps, radius, weights);
    return convert_short8((sum + 7 + (sum >> 4 & 1)) >> 4);
}

/* A GPU has the registers for only one of the wider windows, and so takes the outputs in turn. */
#ifdef ONE_CHANNEL
#define PASSES(radius) (radius > 1 ? 2 : 1)
#else
#define PASSES(radius) 1
#endif

#define GRADIENT(name, radius, smooth, slope, type, weigh)                                         \
    INLINE void name##_pass(stencil_strip strip, image dx, image dy, bool makes_dx, bool makes_dy) \
    {                                                                                              \
        row_window sloped_rows = {0}, smoothed_rows = {0};                                         \
        for (int y = -2 * radius; y < strip.rows; y++) {                                           \
            stencil_taps taps = taps_across(strip, radius, y + radius);                            \
            ROLL(sloped, sloped_rows, radius, weigh_short(taps, radius, slope));                   \
            ROLL(smoothed, smoothed_rows, radius, weigh_short(taps, radius, smooth));              \
            if (y >= 0 && makes_dx)                                                                \
                STORE_STRIP(type, weigh(sloped, radius, smooth), dx, strip, y);                    \
            if (y >= 0 && makes_dy)                                                                \
                STORE_STRIP(type, weigh(smoothed, radius, slope), dy, strip, y);                   \
        }                                                                                          \
    }                                                                                              \
    kernel void name(STENCIL, IMAGE(dx), IMAGE(dy))                                                \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dx);                                                                            \
        OPEN_IMAGE(dy);                                                                            \
        if (PASSES(radius) == 1) {                                                                 \
            name##_pass(strip, dx, dy, dx.data, dy.data);                                          \
            return;                                                                                \
        }                                                                                          \
        if (dx.data)                                                                               \
            name##_pass(strip, dx, dy, true, false);                                               \
        if (dy.data)                                                                               \
            name##_pass(strip, dx, dy, false, true);                                               \
    }

GRADIENT(derivative, 1, MIDDLE, SLOPE3, short, weigh_short)
GRADIENT(scharr3x3, 1, SCHARR, SLOPE3, short, weigh_short)
GRADIENT(sobel3x3, 1, BINOMIAL3, SLOPE3, short, weigh_short)
GRADIENT(sobel5x5, 2, BINOMIAL5, SLOPE5, short, weigh_short)
GRADIENT(sobel7x7, 3, BINOMIAL7, SLOPE7, int, weigh_int)
GRADIENT(sobel7x7_sixteenths, 3, BINOMIAL7, SLOPE7, short, weigh_sixteenths)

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
