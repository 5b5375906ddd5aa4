#pragma once

#include <arm_compute/functions/activation.h>

#include "core/activation.h"
#include "ops/rules.h"

extern const ac_implementation ac_activation_f16_cpu, ac_activation_cpu, ac_activation_cl;
