#pragma once

#include <arm_compute/functions/random.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

/* Writes `count` values, from those of the generator's input (first_pair, counter) on. */
typedef void ac_random_kernel(float *dst, size_t count, uint32_t first_pair, uint32_t counter,
                              const ac_random_params *params);
AC_DECLARE_KERNEL(ac_random_kernel, ac_random_f32);

extern const ac_implementation ac_random_cpu, ac_random_cl;
