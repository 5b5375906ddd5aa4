/* NEON, on AArch64 and on Armv7. Armv7 flushes subnormal floats to zero, and has no fused FMA. */
#pragma once

#include <arm_neon.h>
#include <math.h>

/* clang-format off */
#define NEON_BINARY(intrinsic, type, a, b) intrinsic((type)(a), (type)(b))

SIMD_INLINE vu8 simd_load(const void *memory) { return (vu8)vld1q_u8(memory); }
#if defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 12 /* to which the intrinsic may write anywhere */
SIMD_INLINE void simd_store(void *memory, vu8 a) { typedef vu8 anywhere __attribute__((aligned(1), may_alias)); *(anywhere *)memory = a; }
#else
SIMD_INLINE void simd_store(void *memory, vu8 a) { vst1q_u8(memory, (uint8x16_t)a); }
#endif

/* Part of a vector, in pieces of 8, 4, 2 and 1 bytes. A call of memcpy would spill every vector. */
#define NEON_PIECES(each) each(8, 64, 2) each(4, 32, 4) each(2, 16, 8) each(1, 8, 16)
#define NEON_PIECES_BACKWARDS(each) each(1, 8, 16) each(2, 16, 8) each(4, 32, 4) each(8, 64, 2)
#define NEON_LOAD_PIECE(size, bits, lanes) \
    if (bytes & (size)) { \
        uint##bits##_t piece; \
        memcpy(&piece, (const char *)memory + (bytes & -(size_t)(2 * (size))), size); \
        a = (uint8x16_t)vsetq_lane_u##bits(piece, (uint##bits##x##lanes##_t)vextq_u8(a, a, 16 - (size)), 0); \
    }
#define NEON_STORE_PIECE(size, bits, lanes) \
    if (bytes & (size)) { \
        uint##bits##_t piece = vgetq_lane_u##bits((uint##bits##x##lanes##_t)a, 0); \
        memcpy((char *)memory + (bytes & -(size_t)(2 * (size))), &piece, size); \
        a = (vu8)vextq_u8((uint8x16_t)a, (uint8x16_t)a, size); \
    }
SIMD_INLINE vu8 simd_load_bytes(const void *memory, size_t bytes) { uint8x16_t a = vdupq_n_u8(0); NEON_PIECES_BACKWARDS(NEON_LOAD_PIECE) return (vu8)a; }
SIMD_INLINE void simd_store_bytes(void *memory, vu8 a, size_t bytes) { NEON_PIECES(NEON_STORE_PIECE) }

SIMD_INLINE vf32 f32_splat(float value) { return vdupq_n_f32(value); }
SIMD_INLINE vf32 f32_min(vf32 a, vf32 b) { return vminq_f32(a, b); }
SIMD_INLINE vf32 f32_max(vf32 a, vf32 b) { return vmaxq_f32(a, b); }
SIMD_INLINE vs32 s32_from_f32(vf32 a) { return (vs32)vcvtq_s32_f32(a); }

SIMD_INLINE vu8 u8_min(vu8 a, vu8 b) { return (vu8)NEON_BINARY(vminq_u8, uint8x16_t, a, b); }
SIMD_INLINE vu8 u8_max(vu8 a, vu8 b) { return (vu8)NEON_BINARY(vmaxq_u8, uint8x16_t, a, b); }
SIMD_INLINE vs16 s16_min(vs16 a, vs16 b) { return (vs16)NEON_BINARY(vminq_s16, int16x8_t, a, b); }
SIMD_INLINE vs16 s16_max(vs16 a, vs16 b) { return (vs16)NEON_BINARY(vmaxq_s16, int16x8_t, a, b); }
SIMD_INLINE vs32 s32_min(vs32 a, vs32 b) { return (vs32)NEON_BINARY(vminq_s32, int32x4_t, a, b); }
SIMD_INLINE vs32 s32_max(vs32 a, vs32 b) { return (vs32)NEON_BINARY(vmaxq_s32, int32x4_t, a, b); }
SIMD_INLINE vs16 s16_abs(vs16 a) { return (vs16)vabsq_s16((int16x8_t)a); }
SIMD_INLINE vu8 u8_add_saturated(vu8 a, vu8 b) { return (vu8)NEON_BINARY(vqaddq_u8, uint8x16_t, a, b); }
SIMD_INLINE vu8 u8_subtract_saturated(vu8 a, vu8 b) { return (vu8)NEON_BINARY(vqsubq_u8, uint8x16_t, a, b); }
SIMD_INLINE vs16 s16_add_saturated(vs16 a, vs16 b) { return (vs16)NEON_BINARY(vqaddq_s16, int16x8_t, a, b); }
SIMD_INLINE vs16 s16_multiply_rounded(vs16 a, vs16 b) { return (vs16)NEON_BINARY(vqrdmulhq_s16, int16x8_t, a, b); }
SIMD_INLINE vs16 s16_subtract_saturated(vs16 a, vs16 b) { return (vs16)NEON_BINARY(vqsubq_s16, int16x8_t, a, b); }

SIMD_INLINE vu16 u8_widen_low(vu8 a) { return (vu16)vmovl_u8(vget_low_u8((uint8x16_t)a)); }
SIMD_INLINE vu16 u8_widen_high(vu8 a) { return (vu16)vmovl_u8(vget_high_u8((uint8x16_t)a)); }
SIMD_INLINE vu16 u8_load_widened(const uint8_t *values) { return (vu16)vmovl_u8(vld1_u8(values)); }
SIMD_INLINE vu32 u16_widen_low(vu16 a) { return (vu32)vmovl_u16(vget_low_u16((uint16x8_t)a)); }
SIMD_INLINE vu32 u16_widen_high(vu16 a) { return (vu32)vmovl_u16(vget_high_u16((uint16x8_t)a)); }
SIMD_INLINE vs32 s16_widen_low(vs16 a) { return (vs32)vmovl_s16(vget_low_s16((int16x8_t)a)); }
SIMD_INLINE vs32 s16_widen_high(vs16 a) { return (vs32)vmovl_s16(vget_high_s16((int16x8_t)a)); }

SIMD_INLINE vu8 u8_narrow(vs16 low, vs16 high) { return (vu8)vcombine_u8(vqmovun_s16((int16x8_t)low), vqmovun_s16((int16x8_t)high)); }
SIMD_INLINE vs16 s16_narrow(vs32 low, vs32 high) { return (vs16)vcombine_s16(vqmovn_s32((int32x4_t)low), vqmovn_s32((int32x4_t)high)); }
SIMD_INLINE vu16 u16_narrow(vs32 low, vs32 high) { return (vu16)vcombine_u16(vqmovun_s32((int32x4_t)low), vqmovun_s32((int32x4_t)high)); }

#ifdef __aarch64__
#define SIMD_REGISTERS 32
/* With the intrinsic, gcc 12 copies sums between registers, which costs a tile a seventh of its speed. */
#define NEON_FMA_LANE(sum, a, b, lane) __extension__({ __asm__("fmla %0.4s, %1.4s, %2.s[" #lane "]" : "+w"(sum) : "w"(a), "w"(b)); (sum); })

SIMD_INLINE vf32 f32_fma(vf32 sum, vf32 a, vf32 b) { return vfmaq_f32(sum, a, b); }
SIMD_INLINE vf32 f32_sqrt(vf32 a) { return vsqrtq_f32(a); }
SIMD_INLINE vf32 f32_round(vf32 a) { return vrndnq_f32(a); }
SIMD_INLINE vf32 f32_floor(vf32 a) { return vrndmq_f32(a); }
SIMD_INLINE float f32_sum(vf32 a) { return vaddvq_f32(a); }
SIMD_INLINE float f32_largest(vf32 a) { return vmaxvq_f32(a); }
SIMD_INLINE bool simd_any(vu8 a) { return vmaxvq_u32((uint32x4_t)a) != 0; }
#else
#define SIMD_REGISTERS 16
#define NEON_FMA_LANE(sum, a, b, lane) vmlaq_lane_f32(sum, a, (lane) < 2 ? vget_low_f32(b) : vget_high_f32(b), (lane) % 2)

SIMD_INLINE vf32 f32_add(vf32 a, vf32 b) { return vaddq_f32(a, b); }
SIMD_INLINE vf32 f32_subtract(vf32 a, vf32 b) { return vsubq_f32(a, b); }
SIMD_INLINE vf32 f32_multiply(vf32 a, vf32 b) { return vmulq_f32(a, b); }
SIMD_INLINE vf32 f32_fma(vf32 sum, vf32 a, vf32 b) { return vmlaq_f32(sum, a, b); }
SIMD_INLINE vs32 f32_less(vf32 a, vf32 b) { return (vs32)vcltq_f32(a, b); }
SIMD_INLINE vs32 f32_less_equal(vf32 a, vf32 b) { return (vs32)vcleq_f32(a, b); }
SIMD_INLINE vs32 f32_equal(vf32 a, vf32 b) { return (vs32)vceqq_f32(a, b); }
SIMD_INLINE vf32 f32_from_s32(vs32 a) { return vcvtq_f32_s32((int32x4_t)a); }
SIMD_INLINE float f32_sum(vf32 a) { float32x2_t two = vadd_f32(vget_low_f32(a), vget_high_f32(a)); return vpadd_f32(two, two)[0]; }
SIMD_INLINE float f32_largest(vf32 a) { float32x2_t two = vmax_f32(vget_low_f32(a), vget_high_f32(a)); return vpmax_f32(two, two)[0]; }
SIMD_INLINE bool simd_any(vu8 a) { return (((uint64x2_t)a)[0] | ((uint64x2_t)a)[1]) != 0; }

/* Armv7 has only estimates of these two as vectors, and results must not depend on the processor. */
SIMD_INLINE vf32 f32_divide(vf32 a, vf32 b) { return a / b; }
SIMD_INLINE vf32 f32_sqrt(vf32 a) { return (vf32){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])}; }
/* clang-format on */

SIMD_INLINE vf32 f32_round(vf32 a)
{
    /* From 2^23 up a float has no fraction, so adding that much rounds. */
    float32x4_t limit = vdupq_n_f32(0x1p23f), size = vabsq_f32(a);
    float32x4_t rounded = vsubq_f32(vaddq_f32(size, limit), limit);
    return vbslq_f32(vshrq_n_u32(vcltq_f32(size, limit), 1), rounded, a);
}

SIMD_INLINE vf32 f32_floor(vf32 a)
{
    float32x4_t rounded = f32_round(a);
    return vbslq_f32(vcltq_f32(a, rounded), vsubq_f32(rounded, vdupq_n_f32(1)), rounded);
}
#endif

/* sum + a x b[lane], for a lane that is known once loops are unrolled. Only NEON has this, and it
 * spares a register and a load over a splat. */
#define SIMD_HAS_FMA_LANE
SIMD_INLINE vf32 f32_fma_lane(vf32 sum, vf32 a, vf32 b, int lane)
{
    switch (lane) {
    case 0: return NEON_FMA_LANE(sum, a, b, 0);
    case 1: return NEON_FMA_LANE(sum, a, b, 1);
    case 2: return NEON_FMA_LANE(sum, a, b, 2);
    default: return NEON_FMA_LANE(sum, a, b, 3);
    }
}

SIMD_INLINE vu16 u16_multiply_high(vu16 a, vu16 b)
{
    uint32x4_t low = vmull_u16(vget_low_u16((uint16x8_t)a), vget_low_u16((uint16x8_t)b));
    uint32x4_t high = vmull_u16(vget_high_u16((uint16x8_t)a), vget_high_u16((uint16x8_t)b));
    return (vu16)vuzpq_u16((uint16x8_t)low, (uint16x8_t)high).val[1];
}

SIMD_INLINE vs32 s16_dot_pairs(vs16 a, vs16 b)
{
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    int32x4_t high = vmull_s16(vget_high_s16((int16x8_t)a), vget_high_s16((int16x8_t)b));
#ifdef __aarch64__
    return (vs32)vpaddq_s32(low, high);
#else
    int32x4x2_t pairs = vuzpq_s32(low, high);
    return (vs32)vaddq_s32(pairs.val[0], pairs.val[1]);
#endif
}

SIMD_INLINE vu32 u32_gather(const void *base, const int32_t *offsets)
{
    typedef uint32_t unaligned __attribute__((aligned(1), may_alias));
    const char *bytes = base;
    return (vu32){
        *(const unaligned *)(bytes + offsets[0]), *(const unaligned *)(bytes + offsets[1]),
        *(const unaligned *)(bytes + offsets[2]), *(const unaligned *)(bytes + offsets[3])};
}

SIMD_INLINE uint64_t s8_bits(vs8 mask)
{
    const vu8 weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint64x2_t halves = vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)((vu8)mask & weights))));
    return halves[0] | halves[1] << 8;
}
