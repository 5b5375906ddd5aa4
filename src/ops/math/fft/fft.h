/* Mixed-radix transforms in Stockham's form, which needs no reordering. */
#pragma once

#include <arm_compute/functions/fft.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

typedef struct ac_complex {
    float re, im;
} ac_complex;

/* Transforms of one length. */
typedef struct ac_fft {
    int64_t length;
    size_t roots_offset; /* in packed memory, of e^(-2 pi i k / length) for each k */
} ac_fft;

ac_fft ac_fft_plan(ac_call *call, int64_t length);
void ac_fft_pack(const ac_call *call, const ac_fft *fft);

static inline const ac_complex *ac_fft_roots(const ac_fft *fft, const void *packed)
{
    return ac_advance(packed, fft->roots_offset);
}

/* e^(-2 pi i k / length) */
ac_complex ac_fft_root(int64_t k, int64_t length);

/* The next step for what is left of a length, which is not 0: its least odd prime factor, or else
 * 4, 2 or 1. In this order the middle bin of a real signal comes out exactly real, so that its
 * phase does not depend on rounding. */
size_t ac_fft_radix(size_t left);

/* Real or complex floats. */
ac_status ac_fft_expect_values(const ac_tensor_info *src);

/* The axes that a call of fft1d or fft2d transforms. */
typedef struct ac_fft_axes {
    int count, of[2];
    bool inverse;
} ac_fft_axes;

ac_fft_axes ac_fft_axes_of(const ac_call *call);

/* Evenly spaced lines of values. Steps are in floats. */
typedef struct ac_fft_lines {
    float *data;
    ptrdiff_t value_step, line_step;
} ac_fft_lines;

/* Up to AC_FFT_MOST_LINES transforms on a CPU. `dst` may be `src`. */
typedef struct ac_fft_batch {
    const ac_fft *fft;
    const void *packed;
    void *scratch; /* four of the widest vectors for each value of a line */
    size_t lines;
    ac_fft_lines src, dst, factors; /* the last multiply src, if they have data */
    const float *window;            /* multiplies each line of src, unless it is NULL */
    int64_t dropped;                /* how many of a line's last results are not written */
    bool is_real, inverse;          /* the former of src */
} ac_fft_batch;

enum { AC_FFT_MOST_LINES = AC_MAX_VECTOR_BYTES / sizeof(float) };

typedef void ac_fft_kernel(const ac_fft_batch *batch);
AC_DECLARE_KERNEL(ac_fft_kernel, ac_fft_f32);

extern const ac_implementation ac_fft_cpu, ac_fft_cl;
