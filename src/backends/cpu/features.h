/* Extensions of an instruction set, which only a few kernels use. */
#pragma once

#include <arm_compute/runtime/context.h>

/* What multiplies bytes on this processor. Each builds on an instruction set. */
typedef enum ac_int8_extension {
    AC_INT8_PLAIN,
    AC_INT8_DOT,  /* NEON's dot product */
    AC_INT8_I8MM, /* that, and NEON's matrix product */
    AC_INT8_VNNI,
} ac_int8_extension;

ac_int8_extension ac_int8_extension_of(ac_isa isa);

/* As AC_DECLARE_KERNEL and AC_KERNEL, for the AC_INT8(name) of a *_int8_simd.c file. */
#define AC_USES_INT8(call, extension) (ac_int8_extension_of(ac_call_isa(call)) == (extension))
#if defined(__x86_64__)
#define AC_DECLARE_INT8_KERNEL(type, name) AC_DECLARE_KERNEL(type, name), name##_vnni
#define AC_INT8_KERNEL(call, name)                                                                 \
    (AC_USES_INT8(call, AC_INT8_VNNI) ? &name##_vnni : AC_KERNEL(call, name))
#elif defined(__aarch64__)
#define AC_DECLARE_INT8_KERNEL(type, name)                                                         \
    AC_DECLARE_KERNEL(type, name), name##_dotprod, name##_i8mm
#define AC_INT8_KERNEL(call, name)                                                                 \
    (AC_USES_INT8(call, AC_INT8_I8MM)  ? &name##_i8mm                                              \
     : AC_USES_INT8(call, AC_INT8_DOT) ? &name##_dotprod                                           \
                                       : AC_KERNEL(call, name))
#else
#define AC_DECLARE_INT8_KERNEL AC_DECLARE_KERNEL
#define AC_INT8_KERNEL AC_KERNEL
#endif
