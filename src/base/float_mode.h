/* The floating-point mode: rounding, flushing to zero and traps. Results are defined in the default
 * one, whatever the caller's, and an OpenCL driver may leave any behind. */
#pragma once

#include <stdint.h>

/* ac_float_mode_set() returns the old mode. Writing a register is slow, and seldom needed. Flags of
 * exceptions are no part of the mode. */
#if defined(__x86_64__)
typedef uint32_t ac_float_mode; /* the x87's control word, which libc heeds, above MXCSR */
#define AC_FLOAT_DEFAULT 0x037f1f80u

static inline ac_float_mode ac_float_mode_set(ac_float_mode mode)
{
    const uint32_t flags = 0x3f;
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
    ac_float_mode old = (uint32_t)x87 << 16 | (sse & ~flags);
    sse = (mode & UINT16_MAX) | (sse & flags);
    x87 = (uint16_t)(mode >> 16);
    if (mode != old)
        __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
    return old;
}
#else
typedef uintptr_t ac_float_mode;
#define AC_FLOAT_DEFAULT 0
#if defined(__aarch64__)
#define AC_FLOAT_READ "mrs %0, fpcr"
#define AC_FLOAT_WRITE "msr fpcr, %0"
#else
#define AC_FLOAT_READ "vmrs %0, fpscr"
#define AC_FLOAT_WRITE "vmsr fpscr, %0"
#endif

static inline ac_float_mode ac_float_mode_set(ac_float_mode mode)
{
    const ac_float_mode flags = sizeof mode == 4 ? 0xf800009f : 0;
    ac_float_mode bits;
    __asm__ volatile(AC_FLOAT_READ : "=r"(bits) : : "memory");
    if (mode != (bits & ~flags))
        __asm__ volatile(AC_FLOAT_WRITE : : "r"(mode | (bits & flags)) : "memory");
    return bits & ~flags;
}
#endif

static inline void ac_float_mode_restore(const ac_float_mode *mode)
{
    ac_float_mode_set(*mode);
}

/* The rest of the block runs in the default mode, and any way out of it restores the caller's. */
#define AC_IN_DEFAULT_FLOAT_MODE                                                                   \
    __attribute__((cleanup(ac_float_mode_restore), unused)) const ac_float_mode callers_mode =     \
        ac_float_mode_set(AC_FLOAT_DEFAULT)
