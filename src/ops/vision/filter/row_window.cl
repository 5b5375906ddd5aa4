/* What the filters of bytes share. What one makes of a row rolls down the strip in a window, so
 * that it serves several rows of output. Each kernel has the name of its operator. */
#include "stencil.cl"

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
#define BINOMIAL3 (int4)(2, 1, 0, 0)
#define BINOMIAL5 (int4)(6, 4, 1, 0)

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

DEFINE_WEIGH(weigh_short, short)

#endif
