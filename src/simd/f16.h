/* Half arithmetic, for *_f16_simd.c files: these are compiled for Armv8.2 alone. The vectors take
 * C's operators, and values in memory are their bits. */
#pragma once

#include "simd/simd.h"

typedef float16x8_t vf16;
enum { F16_LANES = 8 };

SIMD_INLINE vf16 f16_splat(float value)
{
    return vdupq_n_f16((float16_t)value);
}

SIMD_INLINE vf16 f16_load(const uint16_t *values)
{
    return (vf16)u16_load(values);
}

SIMD_INLINE void f16_store(uint16_t *values, vf16 vector)
{
    u16_store(values, (vu16)vector);
}

SIMD_INLINE vf16 f16_fma(vf16 sum, vf16 a, vf16 b)
{
    return vfmaq_f16(sum, a, b);
}

/* `lane` must be a constant once loops are unrolled. This is assembly because gcc makes the
 * intrinsic a broadcast, whose registers spill a tile. */
SIMD_INLINE vf16 f16_fma_lane(vf16 sum, vf16 a, vf16 b, int lane)
{
#define F16_LANE(n)                                                                                \
    case n: __asm__("fmla %0.8h, %1.8h, %2.h[" #n "]" : "+w"(sum) : "w"(a), "x"(b)); break
    switch (lane) {
        F16_LANE(0);
        F16_LANE(1);
        F16_LANE(2);
        F16_LANE(3);
        F16_LANE(4);
        F16_LANE(5);
        F16_LANE(6);
    default: F16_LANE(7);
    }
#undef F16_LANE
    return sum;
}

/* Keeps NaN. */
SIMD_INLINE vf16 f16_clamp(vf16 value, vf16 low, vf16 high)
{
    return vminq_f16(high, vmaxq_f16(low, value));
}

SIMD_INLINE vf32 f16_widen_low(vf16 values)
{
    return vcvt_f32_f16(vget_low_f16(values));
}

SIMD_INLINE vf32 f16_widen_high(vf16 values)
{
    return vcvt_high_f32_f16(values);
}

SIMD_INLINE vf16 f16_narrow(vf32 low, vf32 high)
{
    return vcvt_high_f16_f32(vcvt_f16_f32(low), high);
}
