#include "row_window.cl"

#define BOX (int4)(1, 1, 0, 0)

DEFINE_WEIGH(weigh_unsigned, ushort)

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
