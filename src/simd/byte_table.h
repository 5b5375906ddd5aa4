/* Looking bytes up in a table of 256, which stays in registers where they can hold it. */
#pragma once

#include "simd/simd.h"

#if defined(AC_SIMD_NEON) && defined(__aarch64__)

typedef struct vtable {
    uint8x16x4_t quarters[4];
} vtable;

SIMD_INLINE vtable table_load(const uint8_t *table)
{
    return (vtable){{vld1q_u8_x4(table), vld1q_u8_x4(table + 64), vld1q_u8_x4(table + 128),
                     vld1q_u8_x4(table + 192)}};
}

/* An index beyond a quarter gives 0. */
SIMD_INLINE vu8 u8_look_up(const vtable *table, vu8 indices)
{
    vu8 found = {0};
    EACH (i, 4)
        found |= (vu8)vqtbl4q_u8(table->quarters[i], (uint8x16_t)(indices ^ (uint8_t)(64 * i)));
    return found;
}

#elif defined(AC_SIMD_AVX512)

typedef struct vtable {
    __m512i quarters[4];
} vtable;

SIMD_INLINE vtable table_load(const uint8_t *table)
{
    return (vtable){{(__m512i)u8_load(table), (__m512i)u8_load(table + 64),
                     (__m512i)u8_load(table + 128), (__m512i)u8_load(table + 192)}};
}

/* The pair of entries that holds the one for the low byte of each lane. */
SIMD_INLINE vu16 x86_look_up_pairs(const vtable *table, vu16 indices)
{
    __m512i pairs = (__m512i)(indices >> 1);
    return (vu16)_mm512_mask_mov_epi16(
        _mm512_permutex2var_epi16(table->quarters[0], pairs, table->quarters[1]),
        _mm512_test_epi16_mask((__m512i)indices, _mm512_set1_epi16(128)),
        _mm512_permutex2var_epi16(table->quarters[2], pairs, table->quarters[3]));
}

SIMD_INLINE vu8 u8_look_up(const vtable *table, vu8 indices)
{
    vu16 even = x86_look_up_pairs(table, (vu16)indices);
    vu16 odd = x86_look_up_pairs(table, (vu16)indices >> 8);
    return u8_select((indices & 1) != 0, (vu8)(even >> 8 | (odd & 0xff00)),
                     (vu8)((even & 0xff) | odd << 8));
}

#else

typedef struct vtable {
    const uint8_t *entries;
} vtable;

SIMD_INLINE vtable table_load(const uint8_t *table)
{
    return (vtable){table};
}

SIMD_INLINE vu8 u8_look_up(const vtable *table, vu8 indices)
{
    vu8 found = {0};
#ifdef AC_SIMD_AVX2
    /* Adding 0x70 sets the top bit, which gives 0, unless the index is among these sixteen. */
    AC_UNROLL
    for (int i = 0; i < 16; i++, indices -= 16)
        found |= (vu8)X86_BINARY(
            shuffle_epi8, _mm256_broadcastsi128_si256(x86_load_half(table->entries + 16 * i)),
            u8_add_saturated(indices, u8_splat(0x70)));
#else
    EACH (i, U8_LANES)
        found[i] = table->entries[indices[i]];
#endif
    return found;
}

#endif
