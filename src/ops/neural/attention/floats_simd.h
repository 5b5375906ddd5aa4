/* Vectors of F32 from rows of F32 or F16, and back. `at` counts values, and `count` may be more
 * than a vector holds. */
#pragma once

#include "simd/halves.h"

SIMD_INLINE vf32 load_floats(const void *row, size_t at, size_t count, bool is_half)
{
    if (!is_half)
        return f32_load_first((const float *)row + at, count);
    if (count >= F32_LANES)
        return f32_load_halves((const uint16_t *)row + at);
    uint16_t part[U16_LANES];
    u16_store(part, u16_load_first((const uint16_t *)row + at, count));
    return f32_load_halves(part);
}

SIMD_INLINE void store_floats(void *row, size_t at, vf32 values, size_t count, bool is_half)
{
    if (!is_half) {
        f32_store_first((float *)row + at, values, count);
    } else if (count >= F32_LANES) {
        f32_store_halves((uint16_t *)row + at, values);
    } else {
        uint16_t part[U16_LANES] = {0};
        f32_store_halves(part, values);
        u16_store_first((uint16_t *)row + at, u16_load(part), count);
    }
}

/* A shuffle that does the same in each four lanes. It takes lanes 0 to 3 from `a`, and 4 to 7 from
 * `b`. Such shuffles are one cheap instruction on every processor. */
#define QUAD_LANE(first, lane) ((first) + (lane) % 4 + (lane) / 4 * (SIMD_BYTES / 4))
#define QUAD(first, i, j, k, l)                                                                    \
    QUAD_LANE(first, i), QUAD_LANE(first, j), QUAD_LANE(first, k), QUAD_LANE(first, l)
#if SIMD_BYTES == 64
#define SHUFFLE_QUADS(a, b, ...)                                                                   \
    F32_SHUFFLE(a, b, QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__), QUAD(8, __VA_ARGS__),            \
                QUAD(12, __VA_ARGS__))
#elif SIMD_BYTES == 32
#define SHUFFLE_QUADS(a, b, ...) F32_SHUFFLE(a, b, QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__))
#else
#define SHUFFLE_QUADS(a, b, ...) F32_SHUFFLE(a, b, QUAD(0, __VA_ARGS__))
#endif
