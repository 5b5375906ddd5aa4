#pragma once

#include <arm_compute/functions/cast.h>

#include "backends/cpu/convert.h"
#include "ops/rules.h"

ac_conversion ac_cast_conversion(const ac_call *call);

extern const ac_implementation ac_cast_cpu, ac_cast_cl;
