#pragma once

#include "backends/opencl/launch.h"
#include "ops/math/fft/fft.h"

/* Each step of a transform reads `current`, and writes the spare tensor that it is not. */
typedef struct ac_cl_fft_chain {
    const ac_operand *current;
    ac_operand spares[2];
    bool inverse;
} ac_cl_fft_chain;

/* Transforms an axis of the chain's current tensor. The last step writes `dst`, if there is one. */
ac_status ac_cl_fft(const ac_call *call, ac_cl_fft_chain *chain, const ac_fft *fft, int axis,
                    const ac_operand *dst);
