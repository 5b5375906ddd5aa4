#pragma once

#include <arm_compute/functions/gemm.h>

#include "core/activation.h"
#include "ops/rules.h"

/* Input 0 or 1 of a GEMM after its transposition, if any. */
ac_operand ac_gemm_factor(const ac_call *call, int index);

extern const ac_implementation ac_gemm_cpu, ac_gemm_packed_cl, ac_gemm_cl, ac_fully_connected_cpu,
    ac_fully_connected_packed_cl, ac_fully_connected_cl;
