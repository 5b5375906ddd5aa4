/* The weights of the separable filters. Sums are unsigned and wrap, which gives the right bits for
 * signed results too. */
#pragma once

#include "simd/fixed_point.h"

enum { MAX_TAPS = 7 };

/* From the middle outward. Those before the middle are the same, or negated if `odd`. */
typedef struct weights {
    int radius;
    bool odd;
    const uint16_t *of; /* an array here would hide the radius from clang */
} weights;

#define BOX ((weights){1, false, (const uint16_t[]){1, 1}})
#define MIDDLE ((weights){1, false, (const uint16_t[]){1, 0}})
#define SCHARR ((weights){1, false, (const uint16_t[]){10, 3}})
#define BINOMIAL3 ((weights){1, false, (const uint16_t[]){2, 1}})
#define BINOMIAL5 ((weights){2, false, (const uint16_t[]){6, 4, 1}})
#define BINOMIAL7 ((weights){3, false, (const uint16_t[]){20, 15, 6, 1}})
#define SLOPE3 ((weights){1, true, (const uint16_t[]){0, 1}})
#define SLOPE5 ((weights){2, true, (const uint16_t[]){0, 2, 1}})
#define SLOPE7 ((weights){3, true, (const uint16_t[]){0, 5, 4, 1}})

/* The two taps that share a weight. */
SIMD_INLINE vu16 fold(const u16_pair *taps, int half, weights w, int distance)
{
    vu16 before = taps[w.radius - distance].half[half],
         after = taps[w.radius + distance].half[half];
    return distance == 0 ? after : w.odd ? after - before : after + before;
}

SIMD_INLINE u16_pair weigh(const u16_pair *taps, weights w)
{
    u16_pair sum = {0};
    EACH (half, 2) {
        AC_UNROLL
        for (int distance = w.radius; distance >= 0; distance--)
            sum.half[half] += fold(taps, half, w, distance) * w.of[distance];
    }
    return sum;
}
