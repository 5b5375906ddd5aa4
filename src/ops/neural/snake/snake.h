#pragma once

#include <arm_compute/functions/activation.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

AC_DECLARE_KERNEL(ac_elementwise_kernel *const, ac_snake_f32);

extern const ac_implementation ac_snake_cpu, ac_snake_cl;
