#pragma once

#include <arm_compute/functions/arithmetic.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

/* The operators of this family differ only in their `variant`. */
typedef enum ac_arithmetic { AC_ADD, AC_ARITHMETIC_COUNT } ac_arithmetic;

typedef struct ac_arithmetic_kernels {
    ac_elementwise_kernel *f32[AC_ARITHMETIC_COUNT];
} ac_arithmetic_kernels;
AC_DECLARE_KERNEL(const ac_arithmetic_kernels, ac_arithmetic_table);

extern const ac_implementation ac_arithmetic_cpu, ac_arithmetic_cl;
