/* Neighbouring bytes from registers, where loading them again would straddle cache lines. */
#pragma once

#include "simd/simd.h"

/* The bytes of `low` and then `high`, from the one at `places`, which is 1 or 2. */
SIMD_INLINE vu8 u8_slide(vu8 low, vu8 high, int places)
{
#if defined(AC_SIMD_NEON)
    uint8x16_t a = (uint8x16_t)low, b = (uint8x16_t)high;
    return (vu8)(places == 1 ? vextq_u8(a, b, 1) : vextq_u8(a, b, 2));
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    x86_integers a = (x86_integers)low; /* bytes only slide within parts of 128 bits */
#ifdef AC_SIMD_AVX512
    x86_integers b = _mm512_alignr_epi64((x86_integers)high, a, 2);
#else
    x86_integers b = _mm256_permute2x128_si256(a, (x86_integers)high, 0x21);
#endif
    return (vu8)(places == 1 ? X86(alignr_epi8)(b, a, 1) : X86(alignr_epi8)(b, a, 2));
#else
    const vu8 both[] = {low, high};
    return u8_load((const uint8_t *)both + places);
#endif
}
