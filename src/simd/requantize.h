/* The requantisation that arm_compute/functions/quantization.h defines. */
#pragma once

#include "simd/simd.h"

/* An F32 multiplier as 2^left x fraction / 2^31 / 2^right, where `right` is at least 1. */
typedef struct fixed_multiplier {
    vs32 left, fraction, right;
} fixed_multiplier;

/* The multipliers come from ac_requantization_multiplier(). */
SIMD_INLINE fixed_multiplier fixed_multiplier_of(vf32 multipliers)
{
    vs32 bits = (vs32)multipliers, exponent = (bits >> 23) - 126;
    vs32 left = s32_max(exponent + 1, s32_splat(0));
    return (fixed_multiplier){left, ((bits & 0x7fffff) | 0x800000) << 7, left - exponent};
}

#ifndef AC_SIMD_NEON
/* a x b >> 31 */
SIMD_INLINE vs32 s32_multiply_fraction(vs32 a, vs32 b)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    typedef uint64_t vu64 __attribute__((vector_size(SIMD_BYTES)));
    vu64 even = (vu64)X86(mul_epi32)((x86_integers)a, (x86_integers)b);
    vu64 odd = (vu64)X86(mul_epi32)((x86_integers)((vu64)a >> 32), (x86_integers)((vu64)b >> 32));
    return (vs32)((even >> 31 & UINT32_MAX) | (odd << 1 & ~(uint64_t)UINT32_MAX));
#else
    SIMD_EACH_LANE(vs32, (int32_t)((int64_t)a[i] * b[i] >> 31));
#endif
}
#endif

/* Dropping bits before the last, rounding shift changes nothing. A sum that saturates in the first
 * shift ends beyond every quantised type, and no result is beyond 2^30. */
SIMD_INLINE vs32 s32_requantize(vs32 sums, fixed_multiplier by)
{
#ifdef AC_SIMD_NEON
    int32x4_t widened = vqshlq_s32((int32x4_t)sums, (int32x4_t)by.left);
    return (vs32)vrshlq_s32(vqdmulhq_s32(widened, (int32x4_t)by.fraction), (int32x4_t)-by.right);
#else
    vs32 limit = s32_splat(INT32_MAX) >> by.left;
    vs32 widened = (vs32)((vu32)s32_min(s32_max(sums, ~limit), limit) << (vu32)by.left);
    return ((s32_multiply_fraction(widened, by.fraction) >> (by.right - 1)) + 1) >> 1;
#endif
}

SIMD_INLINE vs32 s32_add_wrapping(vs32 a, vs32 b)
{
    return (vs32)((vu32)a + (vu32)b);
}

/* Four vectors of requantised sums as bytes, signed or not, with a zero point and bounds. */
SIMD_INLINE vu8 u8_from_requantized(const vs32 *values, int32_t zero_point, int32_t low,
                                    int32_t high)
{
    /* Counting from `low` makes the lower bound part of the narrowing. */
    vs16 offset = s16_splat((int16_t)(zero_point - low));
    vu8 levels = u8_narrow(s16_add_saturated(s16_narrow(values[0], values[1]), offset),
                           s16_add_saturated(s16_narrow(values[2], values[3]), offset));
    return u8_min(levels, u8_splat((uint8_t)(high - low))) + (uint8_t)low;
}
