/* Choosing a kernel's build at run time.
 *
 * A *_simd.c file is compiled once for each build in one of the lists below, and names each of its
 * kernels, or tables of kernels, AC_SIMD(name). A header declares them all, and a caller takes the
 * best that its context may use:
 *
 *     AC_DECLARE_KERNEL(ac_row_kernel, ac_blur);
 *     AC_KERNEL(call, ac_blur)(row, width);
 *
 * The lists are best first, with the features that each build needs. src/SConscript has the flags.
 */
#pragma once

#include "runtime/context.h"

/* clang-format off */
#if defined(__x86_64__)
#define AC_VECTOR_BUILDS(X, ...) \
    X(avx512, AC_AVX512, __VA_ARGS__) X(avx2, AC_AVX2, __VA_ARGS__) X(portable, 0, __VA_ARGS__)
#define AC_INT8_EXTENSIONS(X, ...) X(vnni, AC_VNNI, __VA_ARGS__)
#define AC_F16_BUILDS(X, ...)
#elif defined(__aarch64__)
#define AC_VECTOR_BUILDS(X, ...) X(neon, AC_NEON, __VA_ARGS__) X(portable, 0, __VA_ARGS__)
#define AC_INT8_EXTENSIONS(X, ...) X(i8mm, AC_I8MM, __VA_ARGS__) X(dotprod, AC_DOTPROD, __VA_ARGS__)
#define AC_F16_BUILDS(X, ...) X(fp16, AC_FP16, __VA_ARGS__)
#else
#define AC_VECTOR_BUILDS(X, ...) X(neon, AC_NEON, __VA_ARGS__) X(portable, 0, __VA_ARGS__)
#define AC_INT8_EXTENSIONS(X, ...)
#define AC_F16_BUILDS(X, ...)
#endif
#define AC_INT8_BUILDS(X, ...) AC_INT8_EXTENSIONS(X, __VA_ARGS__) AC_VECTOR_BUILDS(X, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AC_DECLARE_BUILD(build, needs, type, name) extern type name##_##build;
#define AC_TRY_BUILD(build, needs, type, name) if (ac_may_use(call, needs)) return &name##_##build;

/* For a *_int8_simd.c or a *_f16_simd.c file. Where no build can run, AC_KERNEL is NULL. */
#define AC_DECLARE_KERNEL_OF(BUILDS, type, name) \
    BUILDS(AC_DECLARE_BUILD, type, name) \
    static inline type *name##_for(const ac_call *call) \
    { \
        (void)call; \
        BUILDS(AC_TRY_BUILD, type, name) \
        return NULL; \
    } \
    static inline type *name##_for(const ac_call *call)
// NOLINTEND(bugprone-macro-parentheses)
/* clang-format on */

#define AC_DECLARE_KERNEL(type, name) AC_DECLARE_KERNEL_OF(AC_VECTOR_BUILDS, type, name)
#define AC_KERNEL(call, name) name##_for(call)

static inline bool ac_may_use(const ac_call *call, unsigned needs)
{
    return (call->context->host->features & needs) == needs;
}
