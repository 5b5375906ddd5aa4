/* Ways to keep a compiler from undoing a kernel's use of registers. */
#pragma once

#include "simd/simd.h"

/* Whether part of a vector loads and stores as fast as a whole one, and without a call. */
#ifdef AC_SIMD_AVX512
enum { SIMD_MASKS_TAILS = true };
#else
enum { SIMD_MASKS_TAILS = false };
#endif

/* The same value, from a register. Without this, gcc loads a vector again for each use on x86, and
 * copies the sums of a loop between registers on Arm. */
SIMD_INLINE vf32 f32_held(vf32 vector)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    __asm__("" : "+v"(vector));
#elif defined(AC_SIMD_NEON)
    __asm__("" : "+w"(vector));
#endif
    return vector;
}

/* On AArch64, in a register of its own by this point. Otherwise gcc loads or copies a value just
 * before its use, and a core that issues in order waits for it. */
SIMD_INLINE vf32 f32_pinned(vf32 vector)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    __asm__ volatile("" : "+w"(vector));
#endif
    return vector;
}

/* The same for a vector of any type. */
#define SIMD_PINNED(vector) ((__typeof__(vector))f32_pinned((vf32)(vector)))

/* An instruction that stays where it is written, relative to the others of its kind. */
#define SIMD_EMIT(instruction, result, ...) __asm__ volatile(instruction : result : __VA_ARGS__)

/* Has the value computed by now. clang otherwise puts that off until after the next branch, and
 * keeps all the operands on the stack meanwhile. */
SIMD_INLINE void f32_settle(vf32 vector)
{
#if defined(__clang__) && (defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2))
    __asm__ volatile("" : : "v"(vector));
#elif defined(__clang__) && defined(AC_SIMD_NEON)
    __asm__ volatile("" : : "w"(vector));
#endif
    (void)vector;
}

SIMD_INLINE vf32 f32_load_once(const float *values)
{
#ifdef AC_SIMD_NEON
    return f32_load(values);
#else
    return f32_held(f32_load(values));
#endif
}

/* f32_fma(), without the copies of sums that gcc 12 puts into long tiles on AArch64. */
SIMD_INLINE vf32 f32_fma_in_place(vf32 sum, vf32 a, vf32 b)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
#else
    return f32_fma(sum, a, b);
#endif
}

/* sum + a x *scalar. NEON reads a whole vector there, which is cheaper than a broadcast. */
SIMD_INLINE vf32 f32_fma_scalar(vf32 sum, vf32 a, const float *scalar)
{
#ifdef SIMD_HAS_FMA_LANE
    return f32_fma_lane(sum, a, f32_load(scalar), 0);
#else
    return f32_fma(sum, a, f32_splat(*scalar));
#endif
}

/* Hides where an integer or a pointer came from, and emits no code. */
#define SIMD_FORGET(value) __asm__("" : "+r"(value))

/* Moves a pointer on with one addition. Otherwise an unrolled loop gets an offset for each step,
 * for which only AArch64 has the registers. */
#ifdef __aarch64__
#define SIMD_ADVANCE(pointer, step) ((pointer) += (step))
#else
#define SIMD_ADVANCE(pointer, step)                                                                \
    do {                                                                                           \
        (pointer) += (step);                                                                       \
        SIMD_FORGET(pointer);                                                                      \
    } while (0)
#endif

/* The same for several rows of addresses with one step, whose offsets AArch64 then shares. */
typedef struct simd_walk {
    uintptr_t first, last, step;
} simd_walk;

/* `place` is 0, 1, 2 and so on. */
SIMD_INLINE uintptr_t simd_walk_to(simd_walk *path, int place)
{
    if (place == 0)
        return path->first;
#ifdef __aarch64__
    uintptr_t offset = place * path->step;
    SIMD_FORGET(offset);
    return path->first + offset;
#else
    SIMD_ADVANCE(path->last, path->step);
    return path->last;
#endif
}
