/* F32 vectors to and from F16 in memory, rounding to nearest even. */
#pragma once

#include "simd/simd.h"

#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)

SIMD_INLINE vf32 f32_load_halves(const uint16_t *values)
{
    return X86(cvtph_ps)(x86_load_half(values));
}

SIMD_INLINE void f32_store_halves(uint16_t *values, vf32 floats)
{
    x86_half halves = X86(cvtps_ph)(floats, _MM_FROUND_TO_NEAREST_INT);
    memcpy(values, &halves, sizeof halves);
}

#elif defined(AC_SIMD_NEON) && defined(__aarch64__)

SIMD_INLINE vf32 f32_load_halves(const uint16_t *values)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(values)));
}

SIMD_INLINE void f32_store_halves(uint16_t *values, vf32 floats)
{
    vst1_u16(values, vreinterpret_u16_f16(vcvt_f16_f32(floats)));
}

#else /* No step makes a subnormal F32, which Armv7 would flush to zero. */

enum { HALF_REBIAS = (127 - 15) << 23, HALF_LEAST_NORMAL = HALF_REBIAS + (1 << 23) };

SIMD_INLINE vf32 f32_load_halves(const uint16_t *values)
{
#ifdef AC_SIMD_NEON
    vs32 half = (vs32)vmovl_u16(vld1_u16(values));
#else
    vs32 half = {values[0], values[1], values[2], values[3]};
#endif
    vs32 moved = (half & 0x7fff) << 13, exponent = half & 0x7c00;
    vs32 normal = moved + HALF_REBIAS + ((exponent == 0x7c00) & HALF_REBIAS);
    vf32 subnormal = f32_add((vf32)(moved + HALF_LEAST_NORMAL), f32_splat(-0x1p-14f));
    return (vf32)((vu32)s32_select(exponent == 0, (vs32)subnormal, normal) | ((vu32)half & 0x8000)
                                                                                 << 16);
}

SIMD_INLINE void f32_store_halves(uint16_t *values, vf32 floats)
{
    vs32 size = (vs32)floats & INT32_MAX;
    vs32 normal = (vs32)((vu32)size - HALF_REBIAS + 0xfff + ((vu32)size >> 13 & 1)) >> 13;
    /* The floats from 0.5 on are as far apart as the subnormal halves. */
    vs32 subnormal = (vs32)f32_add((vf32)size, f32_splat(0.5f)) - (vs32)f32_splat(0.5f);
    vs32 not_finite = 0x7c00 | ((size > (vs32)f32_splat(__builtin_inff())) & 0x200);
    vs32 half = s32_select(size < HALF_LEAST_NORMAL, subnormal, normal);
    half = s32_select(size < (vs32)f32_splat(0x1p16f), half, not_finite);
    half |= (vs32)floats >> 16 & 0x8000;
#ifdef AC_SIMD_NEON
    vst1_u16(values, vmovn_u32((uint32x4_t)half));
#else
    for (int i = 0; i < F32_LANES; i++)
        values[i] = (uint16_t)half[i];
#endif
}

#endif
