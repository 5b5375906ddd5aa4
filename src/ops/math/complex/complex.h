#pragma once

#include <arm_compute/functions/arithmetic.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

/* An operand with each complex number as one 8-byte value, which is all that a loop must know. */
ac_operand ac_complex_as_pairs(const ac_operand *operand);

typedef struct ac_complex_kernels {
    ac_elementwise_kernel *multiply, *angle;
} ac_complex_kernels;
AC_DECLARE_KERNEL(const ac_complex_kernels, ac_complex_table);

extern const ac_implementation ac_complex_cpu, ac_complex_cl, ac_angle_cpu, ac_angle_cl;
