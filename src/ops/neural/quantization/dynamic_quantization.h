/* Quantisation by the range of a tensor's own values, which is found in each run. */
#pragma once

#include <arm_compute/functions/quantization.h>

#include "ops/rules.h"

enum { AC_DYNAMIC_BYTES, AC_DYNAMIC_SCALE, AC_DYNAMIC_ZERO_POINT }; /* the outputs */

extern const ac_implementation ac_dynamic_quantization_cpu, ac_dynamic_quantization_cl;
