#pragma once

#include <arm_compute/functions/filter.h>

#include "backends/cpu/stencil.h"
#include "ops/rules.h"

AC_DECLARE_KERNEL(ac_stencil_kernel, ac_gaussian5x5_row);

extern const ac_implementation ac_gaussian5x5_cpu, ac_gaussian5x5_cl;
