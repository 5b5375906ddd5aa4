/* The magnitude and the phase of gradients. */
#pragma once

#include "backends/cpu/elementwise.h"
#include "ops/vision/filter/filter.h"

/* An operator's `variant` plus its only parameter. */
typedef enum ac_polar {
    AC_POLAR_L1,
    AC_POLAR_L2,
    AC_POLAR_SIGNED_PHASE,
    AC_POLAR_UNSIGNED_PHASE,
    AC_POLAR_COUNT,
} ac_polar;

ac_polar ac_polar_of(const ac_call *call);

typedef struct ac_polar_kernels {
    ac_elementwise_kernel *s16[AC_POLAR_COUNT], *s32[AC_POLAR_COUNT];
} ac_polar_kernels;
AC_DECLARE_KERNEL(const ac_polar_kernels, ac_polar_table);

extern const ac_implementation ac_polar_cpu, ac_polar_cl;
