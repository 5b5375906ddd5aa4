/* Each kernel has the name of its operator. What it makes of a row rolls down the strip in a
 * window, so that it serves several rows of output. */
#include "stencil.cl"

#define MAX_TAPS 7

INLINE void load_across(VECTOR(T, 8) * taps, stencil_strip strip, int radius, int y)
{
    UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] = neighbours(strip, i - radius, y);
}

#define ROLL(window, radius, newest)                                                               \
    do {                                                                                           \
        UNROLL                                                                                     \
        for (int i_ = 0; i_ < 2 * (radius); i_++)                                                  \
            window[i_] = window[i_ + 1];                                                           \
        window[2 * (radius)] = (newest);                                                           \
    } while (0)

kernel void non_maxima_suppression3x3(STENCIL, IMAGE(dst))
{
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    VECTOR(T, 8) window[9] = {0}, zero = 0;
    for (int y = -2; y < strip.rows; y++) {
        UNROLL
        for (int i = 0; i < 6; i++)
            window[i] = window[i + 3];
        load_across(window + 6, strip, 1, y + 1);
        VECTOR(T, 8) own = window[4], kept = own;
        UNROLL
        for (int i = 0; i < 4; i++)
            kept = select(zero, kept, (own >= window[i]) & (own > window[i + 5]));
        if (y >= 0)
            STORE_STRIP(T, kept, dst, strip, y);
    }
}

#if !IS_FLOAT(T)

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

#define DEFINE_WEIGH(name, type, tap_type)                                                         \
    INLINE type##8 name(const tap_type##8 * taps, int radius, int4 weights)                        \
    {                                                                                              \
        const type of[] = {weights.s0, weights.s1, weights.s2, weights.s3};                        \
        type##8 sum = convert_##type##8(taps[radius]) * of[0];                                     \
        UNROLL                                                                                     \
        for (int i = 1; i <= radius; i++) {                                                        \
            type##8 before = convert_##type##8(taps[radius - i]);                                  \
            type##8 after = convert_##type##8(taps[radius + i]);                                   \
            sum += (of[0] ? after + before : after - before) * of[i];                              \
        }                                                                                          \
        return sum;                                                                                \
    }

DEFINE_WEIGH(weigh_bytes, short, uchar)
DEFINE_WEIGH(weigh_unsigned, ushort, short)
DEFINE_WEIGH(weigh_short, short, short)
DEFINE_WEIGH(weigh_int, int, short)

#define SMOOTHING(name, radius, weights, divisor)                                                  \
    kernel void name(STENCIL, IMAGE(dst))                                                          \
    {                                                                                              \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dst);                                                                           \
        uchar8 taps[MAX_TAPS];                                                                     \
        short8 window[MAX_TAPS] = {0};                                                             \
        for (int y = -2 * radius; y < strip.rows; y++) {                                           \
            load_across(taps, strip, radius, y + radius);                                          \
            ROLL(window, radius, weigh_bytes(taps, radius, weights));                              \
            ushort8 sum = weigh_unsigned(window, radius, weights);                                 \
            if (y >= 0)                                                                            \
                STORE_STRIP(uchar, convert_uchar8(sum / (ushort)divisor), dst, strip, y);          \
        }                                                                                          \
    }

SMOOTHING(box3x3, 1, BOX, 9)
SMOOTHING(gaussian3x3, 1, BINOMIAL3, 16)
SMOOTHING(gaussian5x5, 2, BINOMIAL5, 256)

INLINE short8 weigh_sixteenths(const short8 *taps, int radius, int4 weights)
{
    int8 sum = weigh_int(taps, radius, weights);
    return convert_short8((sum + 7 + (sum >> 4 & 1)) >> 4);
}

#define GRADIENT(name, radius, smooth, slope, type, weigh)                                         \
    kernel void name(STENCIL, IMAGE(dx), IMAGE(dy))                                                \
    {                                                                                              \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dx);                                                                            \
        OPEN_IMAGE(dy);                                                                            \
        uchar8 taps[MAX_TAPS];                                                                     \
        short8 sloped[MAX_TAPS] = {0}, smoothed[MAX_TAPS] = {0};                                   \
        for (int y = -2 * radius; y < strip.rows; y++) {                                           \
            load_across(taps, strip, radius, y + radius);                                          \
            ROLL(sloped, radius, weigh_bytes(taps, radius, slope));                                \
            ROLL(smoothed, radius, weigh_bytes(taps, radius, smooth));                             \
            if (y >= 0 && dx.data)                                                                 \
                STORE_STRIP(type, weigh(sloped, radius, smooth), dx, strip, y);                    \
            if (y >= 0 && dy.data)                                                                 \
                STORE_STRIP(type, weigh(smoothed, radius, slope), dy, strip, y);                   \
        }                                                                                          \
    }

GRADIENT(derivative, 1, MIDDLE, SLOPE3, short, weigh_short)
GRADIENT(scharr3x3, 1, SCHARR, SLOPE3, short, weigh_short)
GRADIENT(sobel3x3, 1, BINOMIAL3, SLOPE3, short, weigh_short)
GRADIENT(sobel5x5, 2, BINOMIAL5, SLOPE5, short, weigh_short)
GRADIENT(sobel7x7, 3, BINOMIAL7, SLOPE7, int, weigh_int)
GRADIENT(sobel7x7_sixteenths, 3, BINOMIAL7, SLOPE7, short, weigh_sixteenths)

INLINE uchar8 smallest(const uchar8 *of)
{
    return min(min(of[0], of[1]), of[2]);
}

INLINE uchar8 largest(const uchar8 *of)
{
    return max(max(of[0], of[1]), of[2]);
}

INLINE uchar8 middle(const uchar8 *of)
{
    return max(min(of[0], of[1]), min(max(of[0], of[1]), of[2]));
}

/* With each row sorted, only three of the nine can be the median. */
INLINE uchar8 median(const uchar8 *lows, const uchar8 *middles, const uchar8 *highs)
{
    const uchar8 candidates[] = {largest(lows), middle(middles), smallest(highs)};
    return middle(candidates);
}

/* The compiler drops the windows that `result` does not use. */
#define RANK_FILTER(name, result)                                                                  \
    kernel void name(STENCIL, IMAGE(dst))                                                          \
    {                                                                                              \
        OPEN_STENCIL(strip);                                                                       \
        OPEN_IMAGE(dst);                                                                           \
        uchar8 taps[3], lows[3] = {0}, middles[3] = {0}, highs[3] = {0};                           \
        for (int y = -2; y < strip.rows; y++) {                                                    \
            load_across(taps, strip, 1, y + 1);                                                    \
            ROLL(lows, 1, smallest(taps));                                                         \
            ROLL(middles, 1, middle(taps));                                                        \
            ROLL(highs, 1, largest(taps));                                                         \
            if (y >= 0)                                                                            \
                STORE_STRIP(uchar, result, dst, strip, y);                                         \
        }                                                                                          \
    }

RANK_FILTER(median3x3, median(lows, middles, highs))
RANK_FILTER(dilate, largest(highs))
RANK_FILTER(erode, smallest(lows))

#endif
