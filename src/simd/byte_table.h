/* Looking bytes up in a table of 256, which stays in registers where they can hold it.
 * look_up_vectors() does all whole vectors of `count` bytes, and returns how many bytes those are.
 */
#pragma once

#include "simd/simd.h"

#if defined(AC_SIMD_NEON) && defined(__aarch64__)

/* Assembly, since gcc loads a table of four registers again for each use. An index beyond a quarter
 * gives 0. */
SIMD_INLINE size_t look_up_vectors(uint8_t *dst, const uint8_t *src, size_t count,
                                   const uint8_t *table)
{
    size_t done = 0, whole = count - count % U8_LANES;
    if (whole)
        __asm__ volatile("ld1 {v16.16b-v19.16b}, [%1], #64\n"
                         "ld1 {v20.16b-v23.16b}, [%1], #64\n"
                         "ld1 {v24.16b-v27.16b}, [%1], #64\n"
                         "ld1 {v28.16b-v31.16b}, [%1]\n"
                         "movi v4.16b, #64\n"
                         "movi v5.16b, #128\n"
                         "movi v6.16b, #192\n"
                         "1: ldr q0, [%3, %0]\n"
                         "eor v1.16b, v0.16b, v4.16b\n"
                         "eor v2.16b, v0.16b, v5.16b\n"
                         "eor v3.16b, v0.16b, v6.16b\n"
                         "tbl v0.16b, {v16.16b-v19.16b}, v0.16b\n"
                         "tbl v1.16b, {v20.16b-v23.16b}, v1.16b\n"
                         "tbl v2.16b, {v24.16b-v27.16b}, v2.16b\n"
                         "tbl v3.16b, {v28.16b-v31.16b}, v3.16b\n"
                         "orr v0.16b, v0.16b, v1.16b\n"
                         "orr v2.16b, v2.16b, v3.16b\n"
                         "orr v0.16b, v0.16b, v2.16b\n"
                         "str q0, [%2, %0]\n"
                         "add %0, %0, #16\n"
                         "cmp %0, %4\n"
                         "b.lo 1b"
                         : "+&r"(done), "+&r"(table)
                         : "r"(dst), "r"(src), "r"(whole)
                         : "memory", "cc", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v16", "v17",
                           "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27",
                           "v28", "v29", "v30", "v31");
    return whole;
}

#else
#ifdef AC_SIMD_AVX512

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

SIMD_INLINE size_t look_up_vectors(uint8_t *dst, const uint8_t *src, size_t count,
                                   const uint8_t *table)
{
    const vtable held = table_load(table);
    size_t done = 0;
    for (; done + U8_LANES <= count; done += U8_LANES)
        u8_store(dst + done, u8_look_up(&held, u8_load(src + done)));
    return done;
}
#endif
