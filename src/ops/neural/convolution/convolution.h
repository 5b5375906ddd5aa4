#pragma once

#include <arm_compute/functions/convolution.h>

#include "core/activation.h"
#include "ops/neural/window.h"

ac_window ac_convolution_window(const ac_call *call);

extern const ac_implementation ac_convolution_gemm_cpu, ac_convolution_gemm_packed_cl,
    ac_convolution_gemm_cl;
