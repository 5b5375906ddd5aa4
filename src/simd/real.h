/* For *_real_simd.c files, which are compiled for F32 and once more for half arithmetic. A vreal
 * holds either, so whatever only moves or pins a vf32 serves both. */
#pragma once

#include "simd/registers.h"

/* clang-format off */
typedef vf32 vreal;

#ifdef AC_SIMD_FP16
#include "simd/f16.h"

#define AC_REAL(name) AC_SIMD(name##_f16)
typedef uint16_t real;
enum { REAL_LANES = F16_LANES };

SIMD_INLINE vreal real_splat(float value) { return (vreal)f16_splat(value); }
SIMD_INLINE vreal real_load_first(const real *values, size_t count) { return (vreal)u16_load_first(values, count); }
SIMD_INLINE void real_store_first(real *values, vreal a, size_t count) { u16_store_first(values, (vu16)a, count); }
SIMD_INLINE vreal real_add(vreal a, vreal b) { return (vreal)((vf16)a + (vf16)b); }
SIMD_INLINE vreal real_subtract(vreal a, vreal b) { return (vreal)((vf16)a - (vf16)b); }
SIMD_INLINE vreal real_multiply(vreal a, vreal b) { return (vreal)((vf16)a * (vf16)b); }
SIMD_INLINE vreal real_fma(vreal sum, vreal a, vreal b) { return (vreal)f16_fma((vf16)sum, (vf16)a, (vf16)b); }
SIMD_INLINE vreal real_clamp(vreal a, vreal low, vreal high) { return (vreal)f16_clamp((vf16)a, (vf16)low, (vf16)high); }

SIMD_INLINE vreal real_fma_in_place(vreal sum, vreal a, vreal b)
{
    __asm__("fmla %0.8h, %1.8h, %2.8h" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
}
#else
#define AC_REAL(name) AC_SIMD(name##_f32)
typedef float real;
enum { REAL_LANES = F32_LANES };

#define real_splat f32_splat
#define real_load_first f32_load_first
#define real_store_first f32_store_first
#define real_add f32_add
#define real_subtract f32_subtract
#define real_multiply f32_multiply
#define real_fma f32_fma
#define real_clamp f32_clamp
#define real_fma_in_place f32_fma_in_place
#endif

SIMD_INLINE vreal real_load(const real *values) { return real_load_first(values, REAL_LANES); }
SIMD_INLINE void real_store(real *values, vreal a) { real_store_first(values, a, REAL_LANES); }
#ifdef AC_SIMD_FP16
#define real_load_once real_load
#else
#define real_load_once f32_load_once
#endif
/* clang-format on */
