/* Seeded numbers that are the same on every platform. */
#pragma once

#include <stdint.h>

typedef uint64_t random_state;

/* SplitMix64 */
static inline uint64_t random_bits(random_state *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Both ends are included. */
static inline int random_int(random_state *state, int low, int high)
{
    return (int)(low + (int64_t)(random_bits(state) % (uint64_t)((int64_t)high - low + 1)));
}

static inline double random_real(random_state *state, double low, double high)
{
    return low + (high - low) * (double)(random_bits(state) >> 40) * 0x1p-24;
}
