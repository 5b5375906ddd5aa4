#include "row_window.cl"

#define MIDDLE (int4)(1, 0, 0, 0)
#define SCHARR (int4)(10, 3, 0, 0)
#define BINOMIAL7 (int4)(20, 15, 6, 1)
#define SLOPE3 (int4)(0, 1, 0, 0)
#define SLOPE5 (int4)(0, 2, 1, 0)
#define SLOPE7 (int4)(0, 5, 4, 1)

DEFINE_WEIGH(weigh_int, int)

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
