/* Fixed-point steps that NEON does in one instruction, and others in a few. */
#pragma once

#include "simd/simd.h"

/* The 16-bit values of one vector of bytes. */
typedef struct u16_pair {
    vu16 half[2];
} u16_pair;

SIMD_INLINE u16_pair u16_load_pair(const uint16_t *values)
{
    return (u16_pair){{u16_load(values), u16_load(values + U16_LANES)}};
}

SIMD_INLINE void u16_store_pair(uint16_t *values, u16_pair pair)
{
#ifdef __aarch64__ /* gcc joins the two stores only if it cannot rewrite their address */
    __asm__("" : "+r"(values));
#endif
    u16_store(values, pair.half[0]);
    u16_store(values + U16_LANES, pair.half[1]);
}

SIMD_INLINE u16_pair u8_load_pair(const uint8_t *values)
{
#ifdef AC_SIMD_NEON /* widening merges into the next instruction there, and into the load on x86   \
                     */
    return (u16_pair){{u8_widen_low(u8_load(values)), u8_widen_high(u8_load(values))}};
#else
    return (u16_pair){{u8_load_widened(values), u8_load_widened(values + U16_LANES)}};
#endif
}

/* Each value >> bits, which must fit in a byte. */
SIMD_INLINE vu8 u8_narrow_shifted(u16_pair pair, int bits)
{
#ifdef AC_SIMD_NEON
    if (bits == 0 || bits == 8)
        return (vu8)vuzpq_u8((uint8x16_t)pair.half[0], (uint8x16_t)pair.half[1]).val[bits / 8];
    return (vu8)vcombine_u8(vmovn_u16((uint16x8_t)(pair.half[0] >> bits)),
                            vmovn_u16((uint16x8_t)(pair.half[1] >> bits)));
#else
    return u8_narrow((vs16)(pair.half[0] >> bits), (vs16)(pair.half[1] >> bits));
#endif
}

/* a x fraction >> 15, for both from 0 to 32767. */
SIMD_INLINE vs16 s16_scale(vs16 a, int16_t fraction)
{
#ifdef AC_SIMD_NEON
    return (vs16)vqdmulhq_n_s16((int16x8_t)a, fraction);
#else
    return (vs16)u16_multiply_high((vu16)a, u16_splat((uint16_t)(2 * fraction)));
#endif
}

/* The first or the second half of the lanes. */
SIMD_INLINE vs32 s16_widen_half(vs16 a, int half)
{
    return half ? s16_widen_high(a) : s16_widen_low(a);
}

SIMD_INLINE vs32 s16_multiply_half(vs16 a, vs16 b, int half)
{
#if defined(AC_SIMD_NEON)
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (vs32)(half ? vmull_s16(vget_high_s16(x), vget_high_s16(y))
                       : vmull_s16(vget_low_s16(x), vget_low_s16(y)));
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    return s16_dot_pairs((vs16)(half ? u16_widen_high((vu16)a) : u16_widen_low((vu16)a)),
                         (vs16)(half ? u16_widen_high((vu16)b) : u16_widen_low((vu16)b)));
#else
    return s16_widen_half(a, half) * s16_widen_half(b, half);
#endif
}
