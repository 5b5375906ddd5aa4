#pragma once

#include <arm_compute/functions/unary.h>

#include "backends/cpu/elementwise.h"
#include "core/numbers.h"
#include "ops/rules.h"

enum { AC_UNARY_COUNT = AC_UNARY_IS_NEGATIVE_INF + 1 };

/* The tests of floats give S32 lanes. */
typedef struct ac_unary_kernels {
    ac_elementwise_kernel *f32[AC_UNARY_COUNT], *s32[AC_UNARY_SIGN + 1];
} ac_unary_kernels;
AC_DECLARE_KERNEL(const ac_unary_kernels, ac_unary_table);

extern const ac_implementation ac_unary_cpu, ac_unary_cl;
