#pragma once

#include "ops/math/fft/fft.h"

/* The samples in a frame of a call of stft. */
int64_t ac_stft_length(const ac_call *call);

extern const ac_implementation ac_stft_cpu, ac_stft_cl;
