/* Between quantised bytes and centred values, from which the zero point is subtracted. */
#pragma once

#include "ops/quantized_common/layer.h"
#include "simd/fixed_point.h"
#include "simd/requantize.h"

SIMD_INLINE vs16 s16_centered(vu8 bytes, ac_byte_code code, int half)
{
    vu8 plain = bytes ^ code.flip, zero = u8_splat(code.zero_point);
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    vs16 centered; /* gcc makes two instructions of the intrinsic */
    if (half)
        __asm__("usubl2 %0.8h, %1.16b, %2.16b" : "=w"(centered) : "w"(plain), "w"(zero));
    else
        __asm__("usubl %0.8h, %1.8b, %2.8b" : "=w"(centered) : "w"(plain), "w"(zero));
    return centered;
#else
    return (vs16)(half ? u8_widen_high(plain) - u8_widen_high(zero)
                       : u8_widen_low(plain) - u8_widen_low(zero));
#endif
}

SIMD_INLINE vs32 s32_centered(vu8 bytes, ac_byte_code code, int quarter)
{
    return s16_widen_half(s16_centered(bytes, code, quarter / 2), quarter % 2);
}

/* From four vectors, with the zero point and the bounds. */
SIMD_INLINE vu8 u8_from_centered(const vs32 *centered, ac_byte_code code)
{
    return u8_from_requantized(centered, code.zero_point, code.low, code.high) ^ code.flip;
}

/* To nearest even, and no further than any quantised type reaches. There is no NaN. */
SIMD_INLINE vs32 s32_round_centered(vf32 centered)
{
    /* The low bits of a float of this size are an integer. */
    vf32 shifter = f32_splat(0x1.8p23f);
    vf32 bounded = f32_clamp(centered, f32_splat(-0x1p17f), f32_splat(0x1p17f));
    return (vs32)f32_add(bounded, shifter) - (vs32)shifter;
}

/* The same for u8_from_centered(), which needs no bound. */
SIMD_INLINE vs32 s32_round_for_bytes(vf32 centered)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    return (vs32)vcvtnq_s32_f32(centered);
#else
    return s32_round_centered(centered);
#endif
}

SIMD_INLINE vs32 s32_into_range(vs32 centered, ac_output_range range)
{
    return s32_min(s32_max(centered + range.zero_point, s32_splat(range.low)),
                   s32_splat(range.high));
}
