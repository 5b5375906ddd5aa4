/* AVX2 and AVX-512, which mostly differ in the prefix of their intrinsics. */
#pragma once

#include <immintrin.h>

/* clang-format off */
#ifdef AC_SIMD_AVX512
#define SIMD_REGISTERS 32
#define X86(name) _mm512_##name
typedef __m512i x86_integers;
typedef __m256i x86_half;

SIMD_INLINE x86_half x86_low(x86_integers a) { return _mm512_castsi512_si256(a); }
SIMD_INLINE x86_half x86_high(x86_integers a) { return _mm512_extracti64x4_epi64(a, 1); }
SIMD_INLINE x86_half x86_load_half(const void *memory) { return _mm256_loadu_si256(memory); }
/* Packing works within 128-bit parts; this puts its results in order. */
SIMD_INLINE x86_integers x86_unshuffle(x86_integers a) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), a); }

SIMD_INLINE vu8 simd_load(const void *memory) { return (vu8)_mm512_loadu_si512(memory); }
SIMD_INLINE void simd_store(void *memory, vu8 a) { _mm512_storeu_si512(memory, (__m512i)a); }
SIMD_INLINE vu8 simd_load_bytes(const void *memory, size_t bytes) { return (vu8)_mm512_maskz_loadu_epi8((1ull << bytes) - 1, memory); }
SIMD_INLINE void simd_store_bytes(void *memory, vu8 a, size_t bytes) { _mm512_mask_storeu_epi8(memory, (1ull << bytes) - 1, (__m512i)a); }
SIMD_INLINE vf32 f32_round(vf32 a) { return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT); }
SIMD_INLINE float f32_sum(vf32 a) { return _mm512_reduce_add_ps(a); }
SIMD_INLINE float f32_largest(vf32 a) { return _mm512_reduce_max_ps(a); }
SIMD_INLINE vu32 u32_gather(const void *base, const int32_t *offsets) { return (vu32)_mm512_i32gather_epi32(_mm512_loadu_si512(offsets), base, 1); }
SIMD_INLINE uint64_t s8_bits(vs8 mask) { return _mm512_movepi8_mask((__m512i)mask); }
SIMD_INLINE bool simd_any(vu8 a) { return _mm512_test_epi64_mask((__m512i)a, (__m512i)a) != 0; }
#else
#define SIMD_REGISTERS 16
#define X86(name) _mm256_##name
typedef __m256i x86_integers;
typedef __m128i x86_half;

SIMD_INLINE x86_half x86_low(x86_integers a) { return _mm256_castsi256_si128(a); }
SIMD_INLINE x86_half x86_high(x86_integers a) { return _mm256_extracti128_si256(a, 1); }
SIMD_INLINE x86_half x86_load_half(const void *memory) { return _mm_loadu_si128(memory); }
SIMD_INLINE x86_integers x86_unshuffle(x86_integers a) { return _mm256_permute4x64_epi64(a, _MM_SHUFFLE(3, 1, 2, 0)); }

SIMD_INLINE vu8 simd_load(const void *memory) { return (vu8)_mm256_loadu_si256(memory); }
SIMD_INLINE void simd_store(void *memory, vu8 a) { _mm256_storeu_si256(memory, (__m256i)a); }
SIMD_INLINE vf32 f32_round(vf32 a) { return _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT); }
SIMD_INLINE vu32 u32_gather(const void *base, const int32_t *offsets) { return (vu32)_mm256_i32gather_epi32(base, (__m256i)simd_load(offsets), 1); }
SIMD_INLINE uint64_t s8_bits(vs8 mask) { return (uint32_t)_mm256_movemask_epi8((__m256i)mask); }
SIMD_INLINE bool simd_any(vu8 a) { return !_mm256_testz_si256((__m256i)a, (__m256i)a); }

/* A vector that is put together on the stack has to wait for the cache, so whole lanes are masked. */
SIMD_INLINE vu8 simd_load_bytes(const void *memory, size_t bytes)
{
    if (bytes % 4 == 0)
        return (vu8)_mm256_maskload_epi32(memory, (__m256i)((vs32){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)bytes));
    vu8 a = {0};
    memcpy(&a, memory, bytes);
    return a;
}

/* Masked stores are slow on AMD's cores. */
SIMD_INLINE void simd_store_bytes(void *memory, vu8 a, size_t bytes)
{
    if (bytes == 16)
        _mm_storeu_si128(memory, x86_low((__m256i)a));
    else if (bytes == 8)
        _mm_storel_epi64(memory, x86_low((__m256i)a));
    else
        memcpy(memory, (vu8[]){a}, bytes);
}

SIMD_INLINE float f32_sum(vf32 a)
{
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return two[0] + two[1];
}

SIMD_INLINE float f32_largest(vf32 a)
{
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return two[0] > two[1] ? two[0] : two[1];
}
#endif

#define X86_BINARY(name, a, b) X86(name)((x86_integers)(a), (x86_integers)(b))

SIMD_INLINE vf32 f32_splat(float value) { return X86(set1_ps)(value); }
SIMD_INLINE vf32 f32_fma(vf32 sum, vf32 a, vf32 b) { return X86(fmadd_ps)(a, b, sum); }
SIMD_INLINE vf32 f32_min(vf32 a, vf32 b) { return X86(min_ps)(a, b); }
SIMD_INLINE vf32 f32_max(vf32 a, vf32 b) { return X86(max_ps)(a, b); }
SIMD_INLINE vf32 f32_sqrt(vf32 a) { return X86(sqrt_ps)(a); }
SIMD_INLINE vf32 f32_floor(vf32 a) { return X86(floor_ps)(a); }
SIMD_INLINE vs32 s32_from_f32(vf32 a) { return (vs32)X86(cvttps_epi32)(a); }

SIMD_INLINE vu8 u8_min(vu8 a, vu8 b) { return (vu8)X86_BINARY(min_epu8, a, b); }
SIMD_INLINE vu8 u8_max(vu8 a, vu8 b) { return (vu8)X86_BINARY(max_epu8, a, b); }
SIMD_INLINE vs16 s16_min(vs16 a, vs16 b) { return (vs16)X86_BINARY(min_epi16, a, b); }
SIMD_INLINE vs16 s16_max(vs16 a, vs16 b) { return (vs16)X86_BINARY(max_epi16, a, b); }
SIMD_INLINE vs32 s32_min(vs32 a, vs32 b) { return (vs32)X86_BINARY(min_epi32, a, b); }
SIMD_INLINE vs32 s32_max(vs32 a, vs32 b) { return (vs32)X86_BINARY(max_epi32, a, b); }
SIMD_INLINE vs16 s16_abs(vs16 a) { return (vs16)X86(abs_epi16)((x86_integers)a); }
SIMD_INLINE vu8 u8_add_saturated(vu8 a, vu8 b) { return (vu8)X86_BINARY(adds_epu8, a, b); }
SIMD_INLINE vu8 u8_subtract_saturated(vu8 a, vu8 b) { return (vu8)X86_BINARY(subs_epu8, a, b); }
SIMD_INLINE vs16 s16_add_saturated(vs16 a, vs16 b) { return (vs16)X86_BINARY(adds_epi16, a, b); }
SIMD_INLINE vs16 s16_subtract_saturated(vs16 a, vs16 b) { return (vs16)X86_BINARY(subs_epi16, a, b); }
SIMD_INLINE vu16 u16_multiply_high(vu16 a, vu16 b) { return (vu16)X86_BINARY(mulhi_epu16, a, b); }
SIMD_INLINE vs16 s16_multiply_rounded(vs16 a, vs16 b) { return (vs16)X86_BINARY(mulhrs_epi16, a, b); }
SIMD_INLINE vs32 s16_dot_pairs(vs16 a, vs16 b) { return (vs32)X86_BINARY(madd_epi16, a, b); }

SIMD_INLINE vu16 u8_widen_low(vu8 a) { return (vu16)X86(cvtepu8_epi16)(x86_low((x86_integers)a)); }
SIMD_INLINE vu16 u8_widen_high(vu8 a) { return (vu16)X86(cvtepu8_epi16)(x86_high((x86_integers)a)); }
SIMD_INLINE vu16 u8_load_widened(const uint8_t *values) { return (vu16)X86(cvtepu8_epi16)(x86_load_half(values)); }
SIMD_INLINE vu32 u16_widen_low(vu16 a) { return (vu32)X86(cvtepu16_epi32)(x86_low((x86_integers)a)); }
SIMD_INLINE vu32 u16_widen_high(vu16 a) { return (vu32)X86(cvtepu16_epi32)(x86_high((x86_integers)a)); }
SIMD_INLINE vs32 s16_widen_low(vs16 a) { return (vs32)X86(cvtepi16_epi32)(x86_low((x86_integers)a)); }
SIMD_INLINE vs32 s16_widen_high(vs16 a) { return (vs32)X86(cvtepi16_epi32)(x86_high((x86_integers)a)); }

SIMD_INLINE vu8 u8_narrow(vs16 low, vs16 high) { return (vu8)x86_unshuffle(X86_BINARY(packus_epi16, low, high)); }
SIMD_INLINE vs16 s16_narrow(vs32 low, vs32 high) { return (vs16)x86_unshuffle(X86_BINARY(packs_epi32, low, high)); }
SIMD_INLINE vu16 u16_narrow(vs32 low, vs32 high) { return (vu16)x86_unshuffle(X86_BINARY(packus_epi32, low, high)); }
/* clang-format on */
