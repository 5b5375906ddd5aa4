/* Running sums across a vector. */
#pragma once

#include "simd/simd.h"

/* Lane i becomes the sum of lanes 0 to i. */
SIMD_INLINE vu16 u16_running_sum(vu16 a)
{
#if defined(AC_SIMD_NEON)
    uint16x8_t zero = vdupq_n_u16(0);
    a += (vu16)vextq_u16(zero, (uint16x8_t)a, 7);
    a += (vu16)vextq_u16(zero, (uint16x8_t)a, 6);
    a += (vu16)vextq_u16(zero, (uint16x8_t)a, 4);
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    a += (vu16)X86(bslli_epi128)((x86_integers)a, 2);
    a += (vu16)X86(bslli_epi128)((x86_integers)a, 4);
    a += (vu16)X86(bslli_epi128)((x86_integers)a, 8);
    x86_integers totals = X86_BINARY(shuffle_epi8, a, u16_splat(0x0f0e)); /* of each 128 bits */
#ifdef AC_SIMD_AVX512
    __m512i zero = _mm512_setzero_si512(), previous = _mm512_alignr_epi64(totals, zero, 6);
    a += (vu16)previous + (vu16)_mm512_alignr_epi64(_mm512_add_epi16(totals, previous), zero, 4);
#else
    a += (vu16)_mm256_permute2x128_si256(totals, totals, 0x08);
#endif
#else
    for (int i = 1; i < U16_LANES; i++)
        a[i] += a[i - 1];
#endif
    return a;
}

/* The last lane in every lane. */
SIMD_INLINE vu32 u32_splat_last(vu32 a)
{
#if defined(AC_SIMD_AVX512)
    return (vu32)X86_BINARY(permutexvar_epi32, s32_splat(F32_LANES - 1), a);
#elif defined(AC_SIMD_AVX2)
    return (vu32)X86_BINARY(permutevar8x32_epi32, a, s32_splat(F32_LANES - 1));
#else
    return (vu32){a[3], a[3], a[3], a[3]};
#endif
}
