/* Picking bytes by index. Every instruction set can do so within each 16-byte part of a vector. */
#pragma once

#include "simd/simd.h"

enum { SIMD_PART_BYTES = 16, SIMD_PARTS = SIMD_BYTES / SIMD_PART_BYTES };

/* Each part from its own byte offset. */
SIMD_INLINE vu8 u8_load_parts(const uint8_t *base, const int32_t *offsets)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
#define X86_PART(part) _mm_loadu_si128((const void *)(base + offsets[part]))
#endif
#if defined(AC_SIMD_AVX512)
    __m512i parts = _mm512_inserti32x4(_mm512_castsi128_si512(X86_PART(0)), X86_PART(1), 1);
    return (vu8)_mm512_inserti32x4(_mm512_inserti32x4(parts, X86_PART(2), 2), X86_PART(3), 3);
#elif defined(AC_SIMD_AVX2)
    return (vu8)_mm256_inserti128_si256(_mm256_castsi128_si256(X86_PART(0)), X86_PART(1), 1);
#else
    return u8_load(base + offsets[0]);
#endif
#undef X86_PART
}

/* An index below 16 picks that byte of its own part, and one from 128 up gives zero. */
SIMD_INLINE vu8 u8_pick(vu8 parts, vu8 indices)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    return (vu8)X86_BINARY(shuffle_epi8, parts, indices);
#elif defined(AC_SIMD_NEON) && defined(__aarch64__)
    return (vu8)NEON_BINARY(vqtbl1q_u8, uint8x16_t, parts, indices);
#elif defined(AC_SIMD_NEON)
    uint8x8x2_t table = {{vget_low_u8((uint8x16_t)parts), vget_high_u8((uint8x16_t)parts)}};
    return (vu8)vcombine_u8(vtbl2_u8(table, vget_low_u8((uint8x16_t)indices)),
                            vtbl2_u8(table, vget_high_u8((uint8x16_t)indices)));
#else
    SIMD_EACH_LANE(vu8, indices[i] < SIMD_PART_BYTES ? parts[indices[i]] : 0);
#endif
}
