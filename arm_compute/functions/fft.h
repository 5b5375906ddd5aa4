/** @file
 * Discrete Fourier transforms.
 *
 * @p src is F32 or F16, with two channels for the real and imaginary parts or one for real values.
 * @p dst has two channels, and in fft1d and fft2d the same shape. As in NumPy, the forward
 * transform is the plain sum of src[n] x e^(-2 pi i k n / N), and the inverse divides by N.
 *
 * Any length works. The time for each value grows with the sum of the length's prime factors, so
 * a large prime is slow. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_fft1d_params {
    ac_list axis; /**< One axis, such as `AC_LIST(0)`; none means the last. */
    bool inverse;
} ac_fft1d_params;

/** Transforms each line along an axis. */
AC_API ac_status ac_fft1d_configure(ac_tensor *src, ac_tensor *dst, const ac_fft1d_params *params,
                                    ac_function **function);

typedef struct ac_fft2d_params {
    ac_list axes; /**< Two different axes; none means the last two. */
    bool inverse;
} ac_fft2d_params;

/** Transforms each plane along two axes. */
AC_API ac_status ac_fft2d_configure(ac_tensor *src, ac_tensor *dst, const ac_fft2d_params *params,
                                    ac_function **function);

typedef struct ac_stft_params {
    int length;     /**< The samples in a frame; 0 means the window's. */
    int step;       /**< The samples from one frame to the next. Must not be 0. */
    bool two_sided; /**< Gives all `length` bins, not just the first length / 2 + 1. */
} ac_stft_params;

/** The short-time transform: cuts the last axis into frames, multiplies each by the window, and
 * transforms it.
 *
 * A @p src of [...,samples] gives [...,frames,bins]. Only whole frames count, so there are
 * (samples - length) / step + 1, or none; pad the signal first to centre them. @p window is
 * [length], or NULL for ones. */
AC_API ac_status ac_stft_configure(ac_tensor *src, ac_tensor *window, ac_tensor *dst,
                                   const ac_stft_params *params, ac_function **function);

AC_END_DECLARATIONS
