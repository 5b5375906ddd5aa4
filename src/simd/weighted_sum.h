/* Exact sums of bytes times weights. The portable versions, which come last, say what the calls
 * mean. */
#pragma once

#include "simd/simd.h"

/* 32 bits for each lane of a vu8, in an order that only these calls know. */
typedef struct vsums {
    vs32 of[4];
} vsums;

SIMD_INLINE vsums sums_splat(int32_t value)
{
    return (vsums){{s32_splat(value), s32_splat(value), s32_splat(value), s32_splat(value)}};
}

#if defined(AC_SIMD_NEON)

SIMD_INLINE vsums sums_add_two(vsums sums, vu8 a, vu8 b, const int16_t *weights)
{
    EACH (i, 4) {
        vu8 bytes = i < 2 ? a : b;
        int16x8_t wide = (int16x8_t)(i % 2 ? u8_widen_high(bytes) : u8_widen_low(bytes));
        int16x8_t weight = vld1q_dup_s16(weights + i / 2);
        vs32 *two = &sums.of[i % 2 * 2];
        two[0] = (vs32)vmlal_s16((int32x4_t)two[0], vget_low_s16(wide), vget_low_s16(weight));
        two[1] = (vs32)vmlal_s16((int32x4_t)two[1], vget_high_s16(wide), vget_high_s16(weight));
    }
    return sums;
}

#define NEON_SUMS(low, high, bits)                                                                 \
    ((vs16)vcombine_s16(vqshrn_n_s32((int32x4_t)(low), bits),                                      \
                        vqshrn_n_s32((int32x4_t)(high), bits)))
#define SUMS_NARROW(sums, bits)                                                                    \
    u8_narrow(NEON_SUMS((sums).of[0], (sums).of[1], bits),                                         \
              NEON_SUMS((sums).of[2], (sums).of[3], bits))

#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)

SIMD_INLINE vsums sums_add_two(vsums sums, vu8 a, vu8 b, const int16_t *weights)
{
    int32_t both;
    memcpy(&both, weights, sizeof both);
    x86_integers pairs[] = {X86_BINARY(unpacklo_epi8, a, b), X86_BINARY(unpackhi_epi8, a, b)};
    EACH (i, 4) {
        x86_integers wide = i % 2 ? X86_BINARY(unpackhi_epi8, pairs[i / 2], u8_splat(0))
                                  : X86_BINARY(unpacklo_epi8, pairs[i / 2], u8_splat(0));
        sums.of[i] += s16_dot_pairs((vs16)wide, (vs16)s32_splat(both));
    }
    return sums;
}

#define X86_SUMS(low, high, bits) X86_BINARY(packs_epi32, (low) >> (bits), (high) >> (bits))
#define SUMS_NARROW(sums, bits)                                                                    \
    ((vu8)X86_BINARY(packus_epi16, X86_SUMS((sums).of[0], (sums).of[1], bits),                     \
                     X86_SUMS((sums).of[2], (sums).of[3], bits)))

#else

/* sums + a x weights[0] + b x weights[1] */
SIMD_INLINE vsums sums_add_two(vsums sums, vu8 a, vu8 b, const int16_t *weights)
{
    for (int i = 0; i < U8_LANES; i++)
        sums.of[i / F32_LANES][i % F32_LANES] += a[i] * weights[0] + b[i] * weights[1];
    return sums;
}

/* Shifts right by 1 to 16 bits, and saturates to a vu8. */
#define SUMS_NARROW(sums, bits)                                                                    \
    u8_narrow(s16_narrow((sums).of[0] >> (bits), (sums).of[1] >> (bits)),                          \
              s16_narrow((sums).of[2] >> (bits), (sums).of[3] >> (bits)))

#endif
