/* Between pixels, whose channels lie side by side, and one vector for each channel. The portable
 * versions, which come last, say what the calls mean. `channels` is a constant from 1 to 4. */
#pragma once

#include "simd/simd.h"

typedef struct vpixels {
    vu8 of[4];
} vpixels;

#if defined(AC_SIMD_NEON)

/* clang-format off */
SIMD_INLINE vu8 u8_zip_low(vu8 a, vu8 b) { return (vu8)vzipq_u8((uint8x16_t)a, (uint8x16_t)b).val[0]; }
SIMD_INLINE vu16 u16_zip_low(vu16 a, vu16 b) { return (vu16)vzipq_u16((uint16x8_t)a, (uint16x8_t)b).val[0]; }
SIMD_INLINE vu16 u16_zip_high(vu16 a, vu16 b) { return (vu16)vzipq_u16((uint16x8_t)a, (uint16x8_t)b).val[1]; }
SIMD_INLINE vu16 u8_add_pairs(vu8 a) { return (vu16)vpaddlq_u8((uint8x16_t)a); }
#define NEON_NARROW(a, bits) ((vu8)vcombine_u8(vqshrun_n_s16((int16x8_t)(a), bits), vcreate_u8(0)))
#define U8_NARROW_ZIPPED(even, odd, bits) u8_zip_low(NEON_NARROW(even, bits), NEON_NARROW(odd, bits))
/* clang-format on */

SIMD_INLINE vpixels pixels_load(const uint8_t *values, int channels)
{
    if (channels == 2) {
        uint8x16x2_t two = vld2q_u8(values);
        return (vpixels){{(vu8)two.val[0], (vu8)two.val[1]}};
    }
    if (channels == 3) {
        uint8x16x3_t three = vld3q_u8(values);
        return (vpixels){{(vu8)three.val[0], (vu8)three.val[1], (vu8)three.val[2]}};
    }
    if (channels == 4) {
        uint8x16x4_t four = vld4q_u8(values);
        return (vpixels){{(vu8)four.val[0], (vu8)four.val[1], (vu8)four.val[2], (vu8)four.val[3]}};
    }
    return (vpixels){{u8_load(values)}};
}

SIMD_INLINE void pixels_store(uint8_t *values, vpixels pixels, int channels)
{
    uint8x16_t a = (uint8x16_t)pixels.of[0], b = (uint8x16_t)pixels.of[1];
    uint8x16_t c = (uint8x16_t)pixels.of[2], d = (uint8x16_t)pixels.of[3];
    if (channels == 2)
        vst2q_u8(values, ((uint8x16x2_t){{a, b}}));
    else if (channels == 3)
        vst3q_u8(values, ((uint8x16x3_t){{a, b, c}}));
    else if (channels == 4)
        vst4q_u8(values, ((uint8x16x4_t){{a, b, c, d}}));
    else
        vst1q_u8(values, a);
}

#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)

/* x86 shuffles bytes only within parts of 128 bits. So each part works on 16 pixels of its own,
 * and whole parts move after loading and before storing. */
enum { X86_PARTS = SIMD_BYTES / 16 };

#ifdef AC_SIMD_AVX512
#define X86_EACH_PART(...) ((vu8){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})

/* The parts with these numbers, counted through all the vectors. */
SIMD_INLINE vu8 x86_pick_parts(const vpixels *from, int channels, const int *parts)
{
    __m512i halves =
        _mm512_set_epi64(2 * parts[3] + 1, 2 * parts[3], 2 * parts[2] + 1, 2 * parts[2],
                         2 * parts[1] + 1, 2 * parts[1], 2 * parts[0] + 1, 2 * parts[0]);
    __mmask8 later = (parts[0] > 7) * 0x03 | (parts[1] > 7) * 0x0c | (parts[2] > 7) * 0x30 |
                     (parts[3] > 7) * 0xc0;
    __m512i first = _mm512_permutex2var_epi64((__m512i)from->of[0], halves, (__m512i)from->of[1]);
    if (channels == 2)
        return (vu8)first;
    if (channels == 3)
        return (vu8)_mm512_mask_permutexvar_epi64(first, later, halves, (__m512i)from->of[2]);
    return (vu8)_mm512_mask_mov_epi64(
        first, later,
        _mm512_permutex2var_epi64((__m512i)from->of[2], halves, (__m512i)from->of[3]));
}

SIMD_INLINE vu8 x86_blend(vu8 mask, vu8 yes, vu8 no)
{
    return u8_select((vs8)mask, yes, no);
}
#else
#define X86_EACH_PART(...) ((vu8){__VA_ARGS__, __VA_ARGS__})

SIMD_INLINE vu8 x86_pick_parts(const vpixels *from, int channels, const int *parts)
{
    (void)channels;
    __m256i a = (__m256i)from->of[parts[0] / 2], b = (__m256i)from->of[parts[1] / 2];
    if (parts[0] % 2)
        return parts[1] % 2 ? (vu8)_mm256_permute2x128_si256(a, b, 0x31)
                            : (vu8)_mm256_permute2x128_si256(a, b, 0x21);
    return parts[1] % 2 ? (vu8)_mm256_blend_epi32(a, b, 0xf0)
                        : (vu8)_mm256_permute2x128_si256(a, b, 0x20);
}

SIMD_INLINE vu8 x86_blend(vu8 mask, vu8 yes, vu8 no)
{
    return (vu8)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}
#endif

#define X86_BYTES(name, a, b) ((vu8)X86_BINARY(name, a, b))
#define X86_SHUFFLE(a, ...) X86_BYTES(shuffle_epi8, a, X86_EACH_PART(__VA_ARGS__))

SIMD_INLINE vpixels x86_move_parts(vpixels from, int channels, bool for_storing)
{
    vpixels moved = from;
    if (channels == 1)
        return moved;
    EACH (i, channels) {
        int parts[X86_PARTS];
        EACH (part, X86_PARTS) {
            int place = i * X86_PARTS + part;
            parts[part] =
                for_storing ? place % channels * X86_PARTS + place / channels : part * channels + i;
        }
        moved.of[i] = x86_pick_parts(&from, channels, parts);
    }
    return moved;
}

/* Byte p of vector i of RGB is of channel (i + p) % 3. This takes byte p from argument p % 3. */
SIMD_INLINE vu8 x86_braid(vu8 first, vu8 second, vu8 third)
{
    vu8 ones = X86_EACH_PART(0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0);
    vu8 twos = X86_EACH_PART(0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0);
    return x86_blend(twos, third, x86_blend(ones, second, first));
}

SIMD_INLINE vpixels pixels_load(const uint8_t *values, int channels)
{
    vpixels raw = {0};
    EACH (i, channels)
        raw.of[i] = u8_load(values + i * U8_LANES);
    raw = x86_move_parts(raw, channels, false);
    vu8 a = raw.of[0], b = raw.of[1], c = raw.of[2];
    if (channels == 2)
        return (vpixels){{X86_BYTES(packus_epi16, (vu16)a & 255, (vu16)b & 255),
                          X86_BYTES(packus_epi16, (vu16)a >> 8, (vu16)b >> 8)}};
    if (channels == 3)
        return (vpixels){{
            X86_SHUFFLE(x86_braid(a, c, b), 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13),
            X86_SHUFFLE(x86_braid(b, a, c), 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14),
            X86_SHUFFLE(x86_braid(c, b, a), 2, 5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15),
        }};
    if (channels == 1)
        return raw;
    EACH (i, 4)
        raw.of[i] = X86_SHUFFLE(raw.of[i], 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    a = X86_BYTES(unpacklo_epi32, raw.of[0], raw.of[1]);
    b = X86_BYTES(unpacklo_epi32, raw.of[2], raw.of[3]);
    c = X86_BYTES(unpackhi_epi32, raw.of[0], raw.of[1]);
    vu8 d = X86_BYTES(unpackhi_epi32, raw.of[2], raw.of[3]);
    return (vpixels){{X86_BYTES(unpacklo_epi64, a, b), X86_BYTES(unpackhi_epi64, a, b),
                      X86_BYTES(unpacklo_epi64, c, d), X86_BYTES(unpackhi_epi64, c, d)}};
}

SIMD_INLINE vpixels x86_interleaved(vpixels pixels, int channels)
{
    vu8 a = pixels.of[0], b = pixels.of[1], c = pixels.of[2], d = pixels.of[3];
    vu8 low = X86_BYTES(unpacklo_epi8, a, b), high = X86_BYTES(unpackhi_epi8, a, b);
    if (channels == 2) {
        pixels = (vpixels){{low, high}};
    } else if (channels == 3) {
        a = X86_SHUFFLE(a, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5);
        b = X86_SHUFFLE(b, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10);
        c = X86_SHUFFLE(c, 10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15);
        pixels = (vpixels){{x86_braid(a, b, c), x86_braid(b, c, a), x86_braid(c, a, b)}};
    } else if (channels == 4) {
        a = X86_BYTES(unpacklo_epi8, c, d);
        b = X86_BYTES(unpackhi_epi8, c, d);
        pixels =
            (vpixels){{X86_BYTES(unpacklo_epi16, low, a), X86_BYTES(unpackhi_epi16, low, a),
                       X86_BYTES(unpacklo_epi16, high, b), X86_BYTES(unpackhi_epi16, high, b)}};
    }
    return x86_move_parts(pixels, channels, true);
}

SIMD_INLINE void pixels_store(uint8_t *values, vpixels pixels, int channels)
{
    pixels = x86_interleaved(pixels, channels);
    EACH (i, channels)
        u8_store(values + i * U8_LANES, pixels.of[i]);
}

SIMD_INLINE vpixels x86_zip_words(vu16 a, vu16 b)
{
    vpixels zipped = {{X86_BYTES(unpacklo_epi16, a, b), X86_BYTES(unpackhi_epi16, a, b)}};
    return x86_move_parts(zipped, 2, true);
}

/* clang-format off */
SIMD_INLINE vu8 u8_zip_low(vu8 a, vu8 b) { return x86_interleaved((vpixels){{a, b}}, 2).of[0]; }
SIMD_INLINE vu16 u16_zip_low(vu16 a, vu16 b) { return (vu16)x86_zip_words(a, b).of[0]; }
SIMD_INLINE vu16 u16_zip_high(vu16 a, vu16 b) { return (vu16)x86_zip_words(a, b).of[1]; }
SIMD_INLINE vu16 u8_add_pairs(vu8 a) { return (vu16)X86_BINARY(maddubs_epi16, a, u8_splat(1)); }
#define U8_NARROW_ZIPPED(even, odd, bits) X86_SHUFFLE(X86_BINARY(packus_epi16, (even) >> (bits), (odd) >> (bits)), 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15)
/* clang-format on */

#else

/* clang-format off */
/* Lanes of a and b in turn, from their first or their second halves. */
SIMD_INLINE vu8 u8_zip_low(vu8 a, vu8 b) { SIMD_EACH_LANE(vu8, (i % 2 ? b : a)[i / 2]); }
SIMD_INLINE vu16 u16_zip_low(vu16 a, vu16 b) { SIMD_EACH_LANE(vu16, (i % 2 ? b : a)[i / 2]); }
SIMD_INLINE vu16 u16_zip_high(vu16 a, vu16 b) { SIMD_EACH_LANE(vu16, (i % 2 ? b : a)[i / 2 + F32_LANES]); }
/* The sum of each two neighbours. */
SIMD_INLINE vu16 u8_add_pairs(vu8 a) { return ((vu16)a & 255) + ((vu16)a >> 8); }
/* Shifts two vs16 right by 1 to 8 bits, saturates them, and takes their lanes in turn. */
#define U8_NARROW_ZIPPED(even, odd, bits) ((vu8)(simd_as_byte((even) >> (bits)) | simd_as_byte((odd) >> (bits)) << 8))
SIMD_INLINE vu16 simd_as_byte(vs16 a) { return (vu16)s16_min(s16_max(a, s16_splat(0)), s16_splat(255)); }
/* clang-format on */

/* U8_LANES pixels. The vectors beyond `channels` are zero. */
SIMD_INLINE vpixels pixels_load(const uint8_t *values, int channels)
{
    vpixels pixels = {0};
    for (int channel = 0; channel < channels; channel++)
        for (int i = 0; i < U8_LANES; i++)
            pixels.of[channel][i] = values[i * channels + channel];
    return pixels;
}

SIMD_INLINE void pixels_store(uint8_t *values, vpixels pixels, int channels)
{
    for (int channel = 0; channel < channels; channel++)
        for (int i = 0; i < U8_LANES; i++)
            values[i * channels + channel] = pixels.of[channel][i];
}

#endif

/* Only the first `count` pixels, or all if there are more. They touch nothing beyond. */
SIMD_INLINE vpixels pixels_load_first(const uint8_t *values, int channels, size_t count)
{
    if (__builtin_expect(count >= U8_LANES, 1))
        return pixels_load(values, channels);
    uint8_t spare[4 * U8_LANES];
    memset(spare, 0, (size_t)channels * U8_LANES);
    return pixels_load(memcpy(spare, values, count * channels), channels);
}

SIMD_INLINE void pixels_store_first(uint8_t *values, vpixels pixels, int channels, size_t count)
{
    uint8_t spare[4 * U8_LANES];
    pixels_store(count >= U8_LANES ? values : spare, pixels, channels);
    if (__builtin_expect(count < U8_LANES, 0))
        memcpy(values, spare, count * channels);
}
