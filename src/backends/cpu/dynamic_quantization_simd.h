/* The loops of dynamic_quantization.h, for kernels that call them on a few values at a time. */
#pragma once

#include <arm_compute/core/row_quantization.h>

#include "backends/cpu/dynamic_quantization.h"
#include "simd/registers.h"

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
    enum { PAIR = 2 * F32_LANES };
    vs32 most = s32_splat(0);
    size_t done = 0;
    for (; done + PAIR <= count; done += PAIR) {
        vf32 left = f32_load(values + done), right = f32_load(values + done + F32_LANES);
        most = s32_max(most, s32_max((vs32)f32_abs(left), (vs32)f32_abs(right)));
    }
    for (; done < count; done += F32_LANES)
        most = s32_max(most, (vs32)f32_abs(f32_load_first(values + done, count - done)));
    return (ac_value_range){0, greatest_of(most)};
}

/* How values become steps. Where a multiply-add rounds only once, correcting a product by its
 * remainder gives the very bits of a division (Markstein's method), in a fraction of the time. */
typedef enum quotient { MULTIPLIED, CORRECTED, DIVIDED } quotient;
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2) ||                                            \
    (defined(AC_SIMD_NEON) && defined(__aarch64__))
enum { FUSES = true };
#else
enum { FUSES = false };
#endif

/* A float whose last bit is worth 1, so that adding it rounds to an integer in the low bits. */
#define SHIFTER 0x1.8p23f

SIMD_INLINE vs16 narrow_shifted(vf32 low, vf32 high)
{
#ifdef AC_SIMD_NEON
    return (vs16)vuzpq_s16((int16x8_t)low, (int16x8_t)high).val[0];
#else
    const vu32 shifter = (vu32)f32_splat(SHIFTER);
    return s16_narrow((vs32)((vu32)low - shifter), (vs32)((vu32)high - shifter));
#endif
}

/* Each step is taken for all the vectors, so that an in-order core does not wait. */
SIMD_INLINE vu8 quantize_vectors(const float *values, size_t count, ac_dynamic_scale by,
                                 quotient how)
{
    const vf32 inverse = f32_splat(by.inverse), zero = f32_splat(0);
    vf32 x[FLOAT_VECTORS], steps[FLOAT_VECTORS];
    EACH (v, FLOAT_VECTORS) {
        size_t done = (size_t)v * F32_LANES;
        x[v] = f32_pinned(done < count ? f32_load_first(values + done, count - done) : zero);
    }
    EACH (v, FLOAT_VECTORS)
        steps[v] = f32_pinned(how == DIVIDED ? f32_divide(x[v], f32_splat(by.scale))
                                             : f32_multiply(x[v], inverse));
    if (how == CORRECTED) {
        EACH (v, FLOAT_VECTORS)
            x[v] = f32_pinned(f32_fma(x[v], steps[v], f32_splat(-by.scale)));
        EACH (v, FLOAT_VECTORS)
            steps[v] = f32_pinned(f32_fma(steps[v], x[v], inverse));
    }
    EACH (v, FLOAT_VECTORS)
        steps[v] = f32_pinned(f32_add(steps[v], f32_splat(SHIFTER)));
    const vs16 zero_point = s16_splat((int16_t)by.zero_point);
    return u8_narrow(s16_add_saturated(narrow_shifted(steps[0], steps[1]), zero_point),
                     s16_add_saturated(narrow_shifted(steps[2], steps[3]), zero_point));
}

SIMD_INLINE void quantize_run(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                              uint8_t flip, quotient how)
{
    for (; count >= U8_LANES; count -= U8_LANES, values += U8_LANES, dst += U8_LANES)
        u8_store(dst, quantize_vectors(values, U8_LANES, by, how) ^ flip);
    if (count)
        u8_store_first(dst, quantize_vectors(values, count, by, how) ^ flip, count);
}

SIMD_INLINE void quantize_floats(uint8_t *dst, const float *values, size_t count,
                                 ac_dynamic_scale by, uint8_t flip)
{
    if (!by.divides)
        quantize_run(dst, values, count, by, flip, MULTIPLIED);
    else if (FUSES && by.scale > 0x1p-90f) /* or a remainder could underflow */
        quantize_run(dst, values, count, by, flip, CORRECTED);
    else
        quantize_run(dst, values, count, by, flip, DIVIDED);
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
