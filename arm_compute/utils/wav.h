/** @file
 * WAV files: integers of 8 to 32 bits, floats of 32 or 64, A-law and mu-law, with any number of
 * channels. Headers may be extensible or RF64, or lack their sizes, as when a pipe was saved. */
#pragma once

#include <arm_compute/runtime/tensor.h>
#include <arm_compute/utils/file.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_wav_params {
    int sample_rate; /**< Of the result. It and the file's are 1,000 to 768,000; default 16,000. */
    ac_bytes memory; /**< Load these bytes, and not the path. */
} ac_wav_params;

/** Creates F32 [samples]: the mean of the channels, with full scale at 1. A file of another rate is
 * resampled with a windowed sinc. One without samples, or with NaN or infinity, is an error. */
AC_API ac_status ac_wav_load(ac_context *context, const char *path, const ac_wav_params *params,
                             ac_tensor **samples);

AC_END_DECLARATIONS
