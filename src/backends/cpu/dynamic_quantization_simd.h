/* The loops of dynamic_quantization.h, for kernels that call them on a few values at a time. */
#pragma once

#include <arm_compute/functions/hybrid.h>

#include "backends/cpu/dynamic_quantization.h"
#include "simd/simd.h"

enum { FLOAT_VECTORS = U8_LANES / F32_LANES }; /* that make one of bytes */

/* The bits of floats are ordered like their magnitudes, with NaN above them all. So the greatest
 * signed integer is the highest value, and with the signs flipped it is the lowest. */
typedef struct extremes {
    vs32 negated, high;
} extremes;

SIMD_INLINE void take_in(extremes *so_far, vf32 values)
{
    so_far->negated = s32_max(so_far->negated, (vs32)f32_negate(values));
    so_far->high = s32_max(so_far->high, (vs32)values);
}

SIMD_INLINE float greatest_of(vs32 bits)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    int32_t most = vmaxvq_s32((int32x4_t)bits);
#elif defined(AC_SIMD_AVX512)
    int32_t most = _mm512_reduce_max_epi32((__m512i)bits);
#elif defined(AC_SIMD_AVX2)
    __m128i four = _mm_max_epi32(x86_low((__m256i)bits), x86_high((__m256i)bits));
    __m128i two = _mm_max_epi32(four, _mm_unpackhi_epi64(four, four));
    int32_t most = _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_srli_epi64(two, 32)));
#else
    int32_t most = (int32_t)ac_max(ac_max(bits[0], bits[1]), ac_max(bits[2], bits[3]));
#endif
    float value;
    memcpy(&value, &most, sizeof value);
    return value;
}

SIMD_INLINE ac_value_range widen_range(ac_value_range range, const float *values, size_t count)
{
    extremes even = {(vs32)f32_splat(fabsf(range.low)), (vs32)f32_splat(range.high)}, odd = even;
    size_t done = 0;
    for (; done + U8_LANES <= count; done += U8_LANES)
        EACH (v, FLOAT_VECTORS)
            take_in(v % 2 ? &odd : &even, f32_load(values + done + v * F32_LANES));
    for (; done < count; done += F32_LANES)
        take_in(&even, f32_load_first(values + done, count - done));
    return (ac_value_range){-greatest_of(s32_max(even.negated, odd.negated)),
                            greatest_of(s32_max(even.high, odd.high))};
}

/* All that a symmetric scale needs of the range, in half the time. */
SIMD_INLINE ac_value_range range_of_magnitudes(const float *values, size_t count)
{
    vs32 most = s32_splat(0);
    for (size_t done = 0; done < count; done += F32_LANES)
        most = s32_max(most, (vs32)f32_abs(f32_load_first(values + done, count - done)));
    return (ac_value_range){0, greatest_of(most)};
}

SIMD_INLINE vu8 quantize_vectors(const float *values, size_t count, ac_dynamic_scale by,
                                 bool divides)
{
    const vf32 shifter = f32_splat(0x1.8p23f); /* the low bits of a sum with this are an integer */
    vs32 levels[FLOAT_VECTORS];
    EACH (v, FLOAT_VECTORS) {
        size_t done = (size_t)v * F32_LANES;
        vf32 x = done < count ? f32_load_first(values + done, count - done) : f32_splat(0);
        x = divides ? f32_divide(x, f32_splat(by.scale)) : f32_multiply(x, f32_splat(by.inverse));
        levels[v] = (vs32)((vu32)f32_add(x, shifter) - ((vu32)shifter - (uint32_t)by.zero_point));
    }
    return u8_narrow(s16_narrow(levels[0], levels[1]), s16_narrow(levels[2], levels[3]));
}

SIMD_INLINE void quantize_run(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                              uint8_t flip, bool divides)
{
    for (; count >= U8_LANES; count -= U8_LANES, values += U8_LANES, dst += U8_LANES)
        u8_store(dst, quantize_vectors(values, U8_LANES, by, divides) ^ flip);
    if (count)
        u8_store_first(dst, quantize_vectors(values, count, by, divides) ^ flip, count);
}

SIMD_INLINE void quantize_floats(uint8_t *dst, const float *values, size_t count,
                                 ac_dynamic_scale by, uint8_t flip)
{
    if (by.divides)
        quantize_run(dst, values, count, by, flip, true);
    else
        quantize_run(dst, values, count, by, flip, false);
}

/* For `count` values that share a scale. `whole` is that of AC_ROWS_BY_TENSOR. */
SIMD_INLINE ac_dynamic_scale scale_for(ac_row_quantization kind, const ac_dynamic_scale *whole,
                                       const float *values, size_t count)
{
    if (kind == AC_ROWS_BY_TENSOR)
        return *whole;
    if (kind == AC_ROWS_ASYMMETRIC)
        return ac_asymmetric_scale(widen_range((ac_value_range){0}, values, count));
    return ac_symmetric_scale(range_of_magnitudes(values, count));
}
