/* What the implementations with half arithmetic share. They are AC_F16_ONLY, and come before those
 * that compute in F32. */
#pragma once

#include "backends/cpu/elementwise.h"

/* A kernel of a *_f16_simd.c file, for a call that ac_f16_declines() has let through. */
#define AC_DECLARE_F16_KERNEL(type, name) extern type name##_neon
#if defined(__aarch64__)
#define AC_F16_KERNEL(name) (&name##_neon)
#else
#define AC_F16_KERNEL(name) (__builtin_trap(), (__typeof__(&name##_neon))NULL)
#endif

/* For `plan`: NULL if the call's processor has half arithmetic. */
const char *ac_f16_declines(ac_call *call);

/* The most products that are added in half. Longer sums add such runs in F32. */
enum { AC_F16_RUN = 256 };

typedef struct ac_f16_bounds {
    float low, high;
} ac_f16_bounds;

typedef struct ac_f16_elementwise_kernels {
    /* Their params are a resolved ac_activation. NULL for the curves that need F32. */
    ac_elementwise_kernel *activations[AC_ACTIVATION_KINDS];

    /* Their params are the ac_f16_bounds of the result. */
    ac_elementwise_kernel *add, *subtract, *multiply, *minimum, *maximum;
} ac_f16_elementwise_kernels;
AC_DECLARE_F16_KERNEL(const ac_f16_elementwise_kernels, ac_f16_elementwise);

/* Applies any activation in place, to rows that are `row_stride` bytes apart. */
void ac_activate_f16(const ac_call *call, ac_activation activation, uint16_t *values,
                     size_t row_stride, int64_t rows, int64_t columns);
