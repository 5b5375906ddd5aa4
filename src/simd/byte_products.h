/* What the *_int8_simd.c files share. They are also compiled for extensions. */
#pragma once

#include "simd/simd.h"

/* Weights are signed. Only NEON's products of bytes want the other factor signed too. Without
 * those or VNNI both are widened to 16 bits, so that nothing can saturate. */
#if defined(AC_SIMD_DOTPROD) || defined(AC_SIMD_VNNI)
#define SIMD_HAS_BYTE_DOT
#endif
#if defined(AC_SIMD_DOTPROD) || defined(AC_SIMD_PAIRS)
enum { TAKES_UNSIGNED = false };
#else
enum { TAKES_UNSIGNED = true };
#endif

/* Adds the products in each lane, of four bytes or of two 16-bit values. With the intrinsics, gcc
 * 12 copies every sum to another register and back. */
SIMD_INLINE vs32 s32_add_dots(vs32 sums, vs32 values, vs32 weights)
{
#if defined(AC_SIMD_VNNI)
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(values), "v"(weights));
    return sums;
#elif defined(AC_SIMD_DOTPROD)
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(values), "w"(weights));
    return sums;
#else
    return (vs32)((vu32)sums + (vu32)s16_dot_pairs((vs16)values, (vs16)weights));
#endif
}

/* The first 1 to U8_LANES bytes. AVX-512 masks the others for free, and without a branch. */
#ifdef AC_SIMD_AVX512
enum { MASKS_TAILS = true };

SIMD_INLINE vu8 u8_load_some(const uint8_t *bytes, size_t count)
{
    return (vu8)_mm512_maskz_loadu_epi8(UINT64_MAX >> (U8_LANES - count), bytes);
}

SIMD_INLINE void u8_store_some(uint8_t *bytes, vu8 vector, size_t count)
{
    _mm512_mask_storeu_epi8(bytes, UINT64_MAX >> (U8_LANES - count), (__m512i)vector);
}
#else
enum { MASKS_TAILS = false };
#define u8_load_some u8_load_first
#define u8_store_some u8_store_first
#endif
