/* The vector calls in plain C. This is also their definition for the other instruction sets. */
#pragma once

#include <math.h>

/* How many vectors fit in registers. */
#define SIMD_REGISTERS 16

#define SIMD_EACH_LANE(type, expression)                                                           \
    type result = {0};                                                                             \
    for (size_t i = 0; i < sizeof result / sizeof result[0]; i++)                                  \
        result[i] = (expression);                                                                  \
    return result

SIMD_INLINE vu8 simd_load_bytes(const void *memory, size_t bytes)
{
    vu8 vector = {0};
    memcpy(&vector, memory, bytes);
    return vector;
}

SIMD_INLINE int64_t simd_limit(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* clang-format off */
SIMD_INLINE vu8 simd_load(const void *memory) { return simd_load_bytes(memory, SIMD_BYTES); }
SIMD_INLINE void simd_store(void *memory, vu8 a) { memcpy(memory, &a, SIMD_BYTES); }
SIMD_INLINE void simd_store_bytes(void *memory, vu8 a, size_t bytes) { memcpy(memory, &a, bytes); }

SIMD_INLINE vf32 f32_splat(float value) { return (vf32){value, value, value, value}; }
/* sum + a x b; it rounds once where the processor can. */
SIMD_INLINE vf32 f32_fma(vf32 sum, vf32 a, vf32 b) { return sum + a * b; }
/* A NaN in b gives NaN; a NaN in a gives NaN or b. */
SIMD_INLINE vf32 f32_min(vf32 a, vf32 b) { SIMD_EACH_LANE(vf32, a[i] < b[i] ? a[i] : b[i]); }
SIMD_INLINE vf32 f32_max(vf32 a, vf32 b) { SIMD_EACH_LANE(vf32, a[i] > b[i] ? a[i] : b[i]); }
SIMD_INLINE vf32 f32_sqrt(vf32 a) { SIMD_EACH_LANE(vf32, sqrtf(a[i])); }
/* To the nearest integer, ties to even. */
SIMD_INLINE vf32 f32_round(vf32 a) { SIMD_EACH_LANE(vf32, nearbyintf(a[i])); }
SIMD_INLINE vf32 f32_floor(vf32 a) { SIMD_EACH_LANE(vf32, floorf(a[i])); }
/* Towards zero. What does not fit gives an unspecified value. */
SIMD_INLINE vs32 s32_from_f32(vf32 a) { return __builtin_convertvector(a, vs32); }
SIMD_INLINE float f32_sum(vf32 a) { return (a[0] + a[1]) + (a[2] + a[3]); }
SIMD_INLINE float f32_largest(vf32 a) { return fmaxf(fmaxf(a[0], a[1]), fmaxf(a[2], a[3])); }

SIMD_INLINE vu8 u8_min(vu8 a, vu8 b) { SIMD_EACH_LANE(vu8, a[i] < b[i] ? a[i] : b[i]); }
SIMD_INLINE vu8 u8_max(vu8 a, vu8 b) { SIMD_EACH_LANE(vu8, a[i] > b[i] ? a[i] : b[i]); }
SIMD_INLINE vs16 s16_min(vs16 a, vs16 b) { SIMD_EACH_LANE(vs16, a[i] < b[i] ? a[i] : b[i]); }
SIMD_INLINE vs16 s16_max(vs16 a, vs16 b) { SIMD_EACH_LANE(vs16, a[i] > b[i] ? a[i] : b[i]); }
SIMD_INLINE vs32 s32_min(vs32 a, vs32 b) { SIMD_EACH_LANE(vs32, a[i] < b[i] ? a[i] : b[i]); }
SIMD_INLINE vs32 s32_max(vs32 a, vs32 b) { SIMD_EACH_LANE(vs32, a[i] > b[i] ? a[i] : b[i]); }
/* -32768 stays as it is. */
SIMD_INLINE vs16 s16_abs(vs16 a) { SIMD_EACH_LANE(vs16, a[i] < 0 ? -a[i] : a[i]); }
SIMD_INLINE vu8 u8_add_saturated(vu8 a, vu8 b) { SIMD_EACH_LANE(vu8, simd_limit(a[i] + b[i], 0, 255)); }
SIMD_INLINE vu8 u8_subtract_saturated(vu8 a, vu8 b) { SIMD_EACH_LANE(vu8, simd_limit(a[i] - b[i], 0, 255)); }
SIMD_INLINE vs16 s16_add_saturated(vs16 a, vs16 b) { SIMD_EACH_LANE(vs16, simd_limit(a[i] + b[i], INT16_MIN, INT16_MAX)); }
SIMD_INLINE vs16 s16_subtract_saturated(vs16 a, vs16 b) { SIMD_EACH_LANE(vs16, simd_limit(a[i] - b[i], INT16_MIN, INT16_MAX)); }
/* The upper half of each product. */
SIMD_INLINE vu16 u16_multiply_high(vu16 a, vu16 b) { SIMD_EACH_LANE(vu16, (uint32_t)a[i] * b[i] >> 16); }
/* a x b / 32768, to nearest with ties up. They must not both be -32768. */
SIMD_INLINE vs16 s16_multiply_rounded(vs16 a, vs16 b) { SIMD_EACH_LANE(vs16, (a[i] * b[i] + 16384) >> 15); }
/* The sum of each two neighbouring products. */
SIMD_INLINE vs32 s16_dot_pairs(vs16 a, vs16 b) { SIMD_EACH_LANE(vs32, (int64_t)a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]); }

/* Widening takes the first or the second half of the lanes, or half a vector from memory. */
SIMD_INLINE vu16 u8_widen_low(vu8 a) { SIMD_EACH_LANE(vu16, a[i]); }
SIMD_INLINE vu16 u8_widen_high(vu8 a) { SIMD_EACH_LANE(vu16, a[i + U16_LANES]); }
SIMD_INLINE vu16 u8_load_widened(const uint8_t *values) { SIMD_EACH_LANE(vu16, values[i]); }
SIMD_INLINE vu32 u16_widen_low(vu16 a) { SIMD_EACH_LANE(vu32, a[i]); }
SIMD_INLINE vu32 u16_widen_high(vu16 a) { SIMD_EACH_LANE(vu32, a[i + F32_LANES]); }
SIMD_INLINE vs32 s16_widen_low(vs16 a) { SIMD_EACH_LANE(vs32, a[i]); }
SIMD_INLINE vs32 s16_widen_high(vs16 a) { SIMD_EACH_LANE(vs32, a[i + F32_LANES]); }

/* Narrowing saturates, and puts the lanes of `low` before those of `high`. */
SIMD_INLINE vu8 u8_narrow(vs16 low, vs16 high) { SIMD_EACH_LANE(vu8, simd_limit((i < U16_LANES ? low : high)[i % U16_LANES], 0, 255)); }
SIMD_INLINE vs16 s16_narrow(vs32 low, vs32 high) { SIMD_EACH_LANE(vs16, simd_limit((i < F32_LANES ? low : high)[i % F32_LANES], INT16_MIN, INT16_MAX)); }
SIMD_INLINE vu16 u16_narrow(vs32 low, vs32 high) { SIMD_EACH_LANE(vu16, simd_limit((i < F32_LANES ? low : high)[i % F32_LANES], 0, UINT16_MAX)); }
/* clang-format on */

/* Four bytes from each of these byte offsets. */
SIMD_INLINE vu32 u32_gather(const void *base, const int32_t *offsets)
{
    uint32_t values[F32_LANES];
    for (int i = 0; i < F32_LANES; i++)
        memcpy(&values[i], (const char *)base + offsets[i], sizeof values[i]);
    return (vu32)simd_load(values);
}

/* Bit i is set if lane i of a comparison's result is. */
SIMD_INLINE uint64_t s8_bits(vs8 mask)
{
    uint64_t bits = 0;
    for (int i = 0; i < U8_LANES; i++)
        bits |= (uint64_t)(mask[i] < 0) << i;
    return bits;
}

/* Whether any bit is set. */
SIMD_INLINE bool simd_any(vu8 a)
{
    return (((vu32)a)[0] | ((vu32)a)[1] | ((vu32)a)[2] | ((vu32)a)[3]) != 0;
}
