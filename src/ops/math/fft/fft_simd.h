/* Transforms with an independent one in each lane, for other *_simd.c files. */
#pragma once

#include "ops/math/fft/fft.h"
#include "simd/simd.h"

typedef struct vcomplex {
    vf32 re, im;
} vcomplex;

SIMD_INLINE vcomplex complex_splat(ac_complex value)
{
    return (vcomplex){f32_splat(value.re), f32_splat(value.im)};
}

SIMD_INLINE vcomplex complex_add(vcomplex a, vcomplex b)
{
    return (vcomplex){f32_add(a.re, b.re), f32_add(a.im, b.im)};
}

SIMD_INLINE vcomplex complex_subtract(vcomplex a, vcomplex b)
{
    return (vcomplex){f32_subtract(a.re, b.re), f32_subtract(a.im, b.im)};
}

SIMD_INLINE vcomplex complex_multiply(vcomplex a, vcomplex b)
{
    return (vcomplex){f32_fma(f32_multiply(a.re, b.re), a.im, f32_negate(b.im)),
                      f32_fma(f32_multiply(a.im, b.re), a.re, b.im)};
}

/* The forward transform of each column of [length][columns]. It overwrites both buffers, and
 * returns the one with the result. */
vcomplex *AC_SIMD(ac_fft_lanes)(const ac_fft *fft, const void *packed, vcomplex *values,
                                vcomplex *spare, size_t columns);
