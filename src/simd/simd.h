/* Vectors of the instruction set that a *_simd.c file is being compiled for.
 *
 * Integer vectors take C's operators, with a scalar on either side; a comparison gives lanes of all
 * ones or zeros, and a cast keeps the bits. Floats go through the f32_ calls, because gcc makes
 * scalar code of their operators on Armv7. Loads and stores need no alignment.
 *
 * Each instruction set's header gives the same calls; portable.h says what they mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A kernel's name in this build; see backends/cpu/dispatch.h. */
#define AC_SIMD(name) SIMD_JOIN(name, AC_BUILD)
#define SIMD_JOIN(name, build) SIMD_PASTE(name, build)
#define SIMD_PASTE(name, build) name##_##build

#if defined(AC_SIMD_AVX512)
#define SIMD_BYTES 64
#elif defined(AC_SIMD_AVX2)
#define SIMD_BYTES 32
#else
#define SIMD_BYTES 16
#endif

/* Where portable kernels only check the others, they are compiled for size; see src/SConscript. */
#if defined(AC_SIMD_PORTABLE) && defined(__OPTIMIZE_SIZE__)
#define SIMD_IS_SMALL
#define SIMD_INLINE static inline
#else
#define SIMD_INLINE static inline __attribute__((always_inline))
#endif

/* Before a loop over registers, which would otherwise stay in memory. Its count must be a constant
 * once calls are inlined, and come from arguments: clang sees too late what lies behind a pointer.
 * clang also takes gcc's pragma, but up to version 17 obeys it before inlining, when the count is
 * still unknown. */
#if defined(AC_SANITIZE) || defined(SIMD_IS_SMALL)
#define AC_UNROLL /* instrumenting unrolled tiles takes minutes, and they are large */
#elif defined(__clang__)
#define AC_UNROLL _Pragma("clang loop unroll(full)")
#else
#define AC_UNROLL _Pragma("GCC unroll 32")
#endif

/* Such a loop, from 0 up to `count`. */
#define EACH(index, count)                                                                         \
    AC_UNROLL                                                                                      \
    for (int index = 0; (index) < (count); (index)++) // NOLINT(bugprone-macro-parentheses)

enum { U8_LANES = SIMD_BYTES, U16_LANES = SIMD_BYTES / 2, F32_LANES = SIMD_BYTES / 4 };

typedef uint8_t vu8 __attribute__((vector_size(SIMD_BYTES)));
typedef int8_t vs8 __attribute__((vector_size(SIMD_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(SIMD_BYTES)));
typedef int16_t vs16 __attribute__((vector_size(SIMD_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(SIMD_BYTES)));
typedef int32_t vs32 __attribute__((vector_size(SIMD_BYTES)));
typedef float vf32 __attribute__((vector_size(SIMD_BYTES)));

/* The lanes with these constant numbers, counted through the floats of a and then of b. */
#ifdef __clang__
#define F32_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define F32_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vs32){__VA_ARGS__})
#endif

#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
#include "simd/x86.h"
#elif defined(AC_SIMD_NEON)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

/* For each type: load and store; the same for only the first `count` lanes, or all if there are
 * more, which touch nothing beyond and load zeros there; and select, lane by lane. */
#define SIMD_MEMORY(name, scalar, mask)                                                            \
    SIMD_INLINE v##name name##_load(const scalar *values)                                          \
    {                                                                                              \
        return (v##name)simd_load(values);                                                         \
    }                                                                                              \
    SIMD_INLINE void name##_store(scalar values[], v##name vector)                                 \
    {                                                                                              \
        simd_store(values, (vu8)vector);                                                           \
    }                                                                                              \
    SIMD_INLINE v##name name##_load_first(const scalar *values, size_t count)                      \
    {                                                                                              \
        if (__builtin_expect(count >= SIMD_BYTES / sizeof(scalar), 1))                             \
            return name##_load(values);                                                            \
        return (v##name)simd_load_bytes(values, count * sizeof(scalar));                           \
    }                                                                                              \
    SIMD_INLINE void name##_store_first(scalar values[], v##name vector, size_t count)             \
    {                                                                                              \
        if (__builtin_expect(count >= SIMD_BYTES / sizeof(scalar), 1))                             \
            name##_store(values, vector);                                                          \
        else                                                                                       \
            simd_store_bytes(values, (vu8)vector, count * sizeof(scalar));                         \
    }                                                                                              \
    SIMD_INLINE v##name name##_select(mask condition, v##name yes, v##name no)                     \
    {                                                                                              \
        return (v##name)((condition & (mask)yes) | (~condition & (mask)no));                       \
    }

SIMD_MEMORY(u8, uint8_t, vs8)
SIMD_MEMORY(u16, uint16_t, vs16)
SIMD_MEMORY(s16, int16_t, vs16)
SIMD_MEMORY(u32, uint32_t, vs32)
SIMD_MEMORY(s32, int32_t, vs32)
SIMD_MEMORY(f32, float, vs32)

/* clang-format off */
SIMD_INLINE vu8 u8_splat(uint8_t value) { return (vu8){0} + value; }
SIMD_INLINE vu16 u16_splat(uint16_t value) { return (vu16){0} + value; }
SIMD_INLINE vs16 s16_splat(int16_t value) { return (vs16){0} + value; }
SIMD_INLINE vs32 s32_splat(int32_t value) { return (vs32){0} + value; }
SIMD_INLINE vf32 f32_abs(vf32 a) { return (vf32)((vu32)a & 0x7fffffffu); }
SIMD_INLINE vf32 f32_negate(vf32 a) { return (vf32)((vu32)a ^ 0x80000000u); }

#if !defined(AC_SIMD_NEON) || defined(__aarch64__)
SIMD_INLINE vf32 f32_add(vf32 a, vf32 b) { return a + b; }
SIMD_INLINE vf32 f32_subtract(vf32 a, vf32 b) { return a - b; }
SIMD_INLINE vf32 f32_multiply(vf32 a, vf32 b) { return a * b; }
SIMD_INLINE vf32 f32_divide(vf32 a, vf32 b) { return a / b; }
SIMD_INLINE vs32 f32_less(vf32 a, vf32 b) { return a < b; }
SIMD_INLINE vs32 f32_less_equal(vf32 a, vf32 b) { return a <= b; }
SIMD_INLINE vs32 f32_equal(vf32 a, vf32 b) { return a == b; }
SIMD_INLINE vf32 f32_from_s32(vs32 a) { return __builtin_convertvector(a, vf32); }
#endif
/* clang-format on */

/* NaN stays NaN. */
SIMD_INLINE vf32 f32_clamp(vf32 value, vf32 low, vf32 high)
{
    return f32_min(high, f32_max(low, value));
}

/* The lanes' numbers: 0, 1, 2 and so on. */
SIMD_INLINE vs32 s32_lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return s32_load(numbers);
}

/* As f32_load_first(), with `rest` in the lanes beyond. */
SIMD_INLINE vf32 f32_load_first_or(const float *values, size_t count, vf32 rest)
{
    if (count >= F32_LANES)
        return f32_load(values);
    return f32_select(s32_lane_numbers() < (int32_t)count, f32_load_first(values, count), rest);
}
