/* What the implementations with half arithmetic share. They are AC_F16_ONLY, and come before those
 * that compute in F32. */
#pragma once

#include "backends/cpu/elementwise.h"

/* For `plan`: NULL if the call's processor has half arithmetic, which the call then uses. */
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
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_f16_elementwise_kernels, ac_f16_elementwise);

/* Applies any activation in place, to rows that are `row_stride` bytes apart. */
void ac_activate_f16(const ac_call *call, ac_activation activation, uint16_t *values,
                     size_t row_stride, int64_t rows, int64_t columns);
