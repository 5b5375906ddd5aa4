/* The requantisation of requantize.h for four vectors of sums at once, with multipliers that are
 * prepared beforehand. It gives the same bytes in a third of the instructions on x86. */
#pragma once

#include "simd/registers.h"
#include "simd/requantize.h"

#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
#define SIMD_REQUANTIZES_IN_FLOATS
#endif

typedef struct byte_multipliers {
#ifdef AC_SIMD_NEON
    vs32 shifts[4], fractions[4]; /* 2^shift x fraction / 2^53 */
#else
    vf32 values[4];
#endif
    bool are_quick; /* see u8_requantize() */
} byte_multipliers;

/* Whether one fused multiply-add rounds as it must, for every sum within +-reach. */
SIMD_INLINE bool rounds_in_floats(float multiplier, int64_t reach)
{
    /* A sum that F32 cannot hold must saturate. So must any tie, which would go to even: it is at
     * least half the odd part of the multiplier's significand. */
    uint32_t bits;
    memcpy(&bits, &multiplier, sizeof bits);
    return (reach <= 1 << 24 || multiplier >= 0x1p-15f) && (bits & 0x3fff) &&
           (float)reach * multiplier < 0x1p21f;
}

/* For 4 x F32_LANES sums, each of a bias and `depth` products of bytes less their zero points. Only
 * the first `count` matter. The multipliers come from ac_requantization_multiplier(). */
SIMD_INLINE void prepare_byte_multipliers(byte_multipliers *prepared, const float *multipliers,
                                          const int32_t *biases, int count, int64_t depth)
{
    prepared->are_quick = true;
    for (ptrdiff_t i = 0; i < 4; i++) {
#ifdef AC_SIMD_NEON
        vs32 bits = (vs32)f32_load(multipliers + i * F32_LANES), shift = (bits >> 23) - 104;
        prepared->shifts[i] = s32_max(shift, s32_splat(0));
        prepared->fractions[i] =
            ((bits & 0x7fffff) | 0x800000) << 7 >> (prepared->shifts[i] - shift);
#else
        prepared->values[i] = f32_load(multipliers + i * F32_LANES);
#endif
    }
#ifdef SIMD_REQUANTIZES_IN_FLOATS
    for (int i = 0; i < count; i++) {
        int64_t reach = depth * 255 * 255 + (biases[i] < 0 ? -(int64_t)biases[i] : biases[i]);
        prepared->are_quick &= rounds_in_floats(multipliers[i], reach);
    }
#else
    (void)biases, (void)count, (void)depth;
#endif
}

/* Counting from the lower bound makes that part of the narrowing. */
typedef struct byte_range {
    vs32 offset;
    vu8 span, low;
    bool is_plain; /* a constant, set by a caller that has found is_plain_range() */
} byte_range;

/* All 256 values from the zero point up, as after a ReLU. NEON then needs three steps fewer. */
SIMD_INLINE bool is_plain_range(int32_t zero_point, int32_t low, int32_t high)
{
    return zero_point == low && high - low == UINT8_MAX;
}

SIMD_INLINE byte_range byte_range_of(int32_t zero_point, int32_t low, int32_t high)
{
    byte_range range = {s32_splat(zero_point - low), u8_splat((uint8_t)(high - low)),
                        u8_splat((uint8_t)low), false};
#if defined(AC_SIMD_NEON)
    range.offset = (vs32)s16_splat((int16_t)((zero_point - low) * 64));
#elif defined(SIMD_REQUANTIZES_IN_FLOATS)
    range.offset -= (vs32)f32_splat(0x1.8p23f);
#endif
    return range;
}

/* The first `count` vectors of sums as bytes. `is_quick` may be true if the multipliers are_quick.
 * Each 16 bytes of the result come from the same 16 of each vector in turn; see u8_in_order(). */
#ifdef AC_SIMD_NEON
SIMD_INLINE vu8 u8_requantize(const vs32 *sums, int count, const byte_multipliers *by,
                              byte_range range, bool is_quick)
{
    /* The upper halves are 64ths of a step, rounded down. What saturates is 256 steps or more. */
    (void)is_quick;
    uint8x8_t halves[2];
    AC_UNROLL
    for (int i = 0; i < count; i += 2) {
        int16x8_t wide[2];
        EACH (j, 2)
            wide[j] = (int16x8_t)vqdmulhq_s32(
                vqshlq_s32((int32x4_t)sums[i + j], (int32x4_t)by->shifts[i + j]),
                (int32x4_t)by->fractions[i + j]);
        int16x8_t fine = vuzpq_s16(wide[0], wide[1]).val[1];
        if (!range.is_plain)
            fine = vqaddq_s16(fine, (int16x8_t)range.offset);
        halves[i / 2] = vqrshrun_n_s16(fine, 6);
    }
    vu8 levels = (vu8)vcombine_u8(halves[0], halves[count > 2]);
    return (range.is_plain ? levels : u8_min(levels, range.span)) + range.low;
}

#ifdef __aarch64__
#define IN_PLACE(instruction, x, y) SIMD_EMIT(instruction, "+w"(x), "w"(y))

/* The same for several rows, a stage at a time and in that order, so that a core that issues in
 * order never waits for a result. It overwrites the sums. */
SIMD_INLINE void u8_requantize_rows(vu8 *bytes, vs32 sums[][4], int rows, int count,
                                    const byte_multipliers *by, byte_range range)
{
    vs32 factors[4];
    EACH (v, count)
        factors[v] = SIMD_PINNED(by->shifts[v]);
    EACH (i, rows * count)
        IN_PLACE("sqshl %0.4s, %0.4s, %1.4s", sums[i % rows][i / rows], factors[i / rows]);
    EACH (v, count)
        factors[v] = SIMD_PINNED(by->fractions[v]);
    EACH (i, rows * count)
        IN_PLACE("sqdmulh %0.4s, %0.4s, %1.4s", sums[i % rows][i / rows], factors[i / rows]);
    EACH (i, rows * count / 2)
        IN_PLACE("uzp2 %0.8h, %0.8h, %1.8h", sums[i % rows][i / rows * 2],
                 sums[i % rows][i / rows * 2 + 1]);
    EACH (i, !range.is_plain * rows * count / 2)
        IN_PLACE("sqadd %0.8h, %0.8h, %1.8h", sums[i % rows][i / rows * 2], range.offset);
    EACH (r, rows)
        __asm__ volatile("sqrshrun %0.8b, %1.8h, #6" : "=w"(bytes[r]) : "w"(sums[r][0]));
    EACH (r, count / 4 * rows)
        IN_PLACE("sqrshrun2 %0.16b, %1.8h, #6", bytes[r], sums[r][2]);
    EACH (r, !range.is_plain * rows)
        IN_PLACE("umin %0.16b, %0.16b, %1.16b", bytes[r], range.span);
    EACH (r, rows)
        IN_PLACE("add %0.16b, %0.16b, %1.16b", bytes[r], range.low);
}
#endif
#else
SIMD_INLINE vs32 s32_above_low(vs32 sums, vf32 multipliers, byte_range range, bool is_quick)
{
#ifdef SIMD_REQUANTIZES_IN_FLOATS
    vf32 shifter = f32_splat(0x1.8p23f); /* the low bits of a float of this size are an integer */
    if (is_quick)
        return s32_add_wrapping((vs32)f32_fma(shifter, f32_from_s32(sums), multipliers),
                                range.offset);
    range.offset += (vs32)shifter;
#endif
    (void)is_quick;
    return s32_requantize(sums, fixed_multiplier_of(multipliers)) + range.offset;
}

SIMD_INLINE vu8 u8_requantize(const vs32 *sums, int count, const byte_multipliers *by,
                              byte_range range, bool is_quick)
{
    vs32 levels[4];
    EACH (i, 4)
        levels[i] = i < count ? s32_above_low(sums[i], by->values[i], range, is_quick)
                              : levels[i / 2 ? i - 2 : 0];
#ifdef SIMD_REQUANTIZES_IN_FLOATS
    vu8 bytes = (vu8)X86(packus_epi16)(X86_BINARY(packs_epi32, levels[0], levels[1]),
                                       X86_BINARY(packs_epi32, levels[2], levels[3]));
#else
    vu8 bytes = u8_narrow(s16_narrow(levels[0], levels[1]), s16_narrow(levels[2], levels[3]));
#endif
    return u8_min(bytes, range.span) + range.low;
}
#endif

/* From the order of u8_requantize() to one vector after another. */
SIMD_INLINE vu8 u8_in_order(vu8 bytes)
{
#ifdef SIMD_REQUANTIZES_IN_FLOATS
    enum { PARTS = SIMD_BYTES / 16 };
    vu32 lanes = (vu32)s32_lane_numbers(), sources = lanes % PARTS * 4 + lanes / PARTS;
#endif
#if defined(AC_SIMD_AVX512)
    return (vu8)_mm512_permutexvar_epi32((__m512i)sources, (__m512i)bytes);
#elif defined(AC_SIMD_AVX2)
    return (vu8)_mm256_permutevar8x32_epi32((__m256i)bytes, (__m256i)sources);
#else
    return bytes;
#endif
}
