#include "backends/cpu/elementwise_simd.h"
#include "ops/math/arithmetic/quantized_arithmetic.h"
#include "ops/quantized_common/layer_simd.h"

/* Nothing is fused, so that every target rounds alike. */
SIMD_INLINE vf32 combine(ac_combination combination, vs32 a, vs32 b, const float *factors)
{
    vf32 x = f32_from_s32(a), y = f32_from_s32(b);
    vf32 m = f32_splat(factors[0]), n = f32_splat(factors[1]);
    vf32 left = f32_multiply(x, m), right = f32_multiply(y, n), result = f32_add(left, right);
    switch (combination) {
    case AC_COMBINE_PRODUCT: result = f32_multiply(f32_multiply(x, y), m); break;
    case AC_COMBINE_MINIMUM: result = f32_min(left, right); break;
    case AC_COMBINE_MAXIMUM: result = f32_max(left, right); break;
    case AC_COMBINE_SQUARED_SUM: result = f32_multiply(result, result); break;
    case AC_COMBINE_PRELU:
        result = f32_select(a < 0, f32_multiply(f32_multiply(x, y), n), left);
        break;
    default: break;
    }
    return result;
}

SIMD_INLINE vu8 combine_bytes(ac_combination combination, vu8 a, vu8 b,
                              const ac_quantized_arithmetic *own)
{
    vs32 centered[4];
    EACH (i, 4) {
        vf32 result;
        if (combination == AC_COMBINE_PRODUCT) { /* which is exact in integers as in floats */
            vs32 product = s16_multiply_half(s16_centered(a, own->a, i / 2),
                                             s16_centered(b, own->b, i / 2), i % 2);
            result = f32_multiply(f32_from_s32(product), f32_splat(own->factors[0]));
        } else {
            result = combine(combination, s32_centered(a, own->a, i), s32_centered(b, own->b, i),
                             own->factors);
        }
        centered[i] = s32_round_for_bytes(result);
    }
    return u8_from_centered(centered, own->dst);
}

#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
/* One instruction multiplies and adds a pair. Packing undoes the order that unpacking makes. */
SIMD_INLINE vu8 add_bytes(vu8 a, vu8 b, const ac_quantized_arithmetic *own)
{
    int32_t m = own->multipliers[0], n = own->multipliers[1];
    vs16 multipliers = (vs16)s32_splat((m & UINT16_MAX) + n * 65536);
    int32_t offset = ((2 * own->dst.zero_point + 1) << (own->shift - 1)) - own->a.zero_point * m -
                     own->b.zero_point * n;
    vu8 x = a ^ own->a.flip, y = b ^ own->b.flip, zero = {0};
    x86_integers halves[] = {X86_BINARY(unpacklo_epi8, x, y), X86_BINARY(unpackhi_epi8, x, y)};
    EACH (i, 2) {
        vs32 low = s16_dot_pairs((vs16)X86_BINARY(unpacklo_epi8, halves[i], zero), multipliers);
        vs32 high = s16_dot_pairs((vs16)X86_BINARY(unpackhi_epi8, halves[i], zero), multipliers);
        halves[i] =
            X86_BINARY(packs_epi32, (low + offset) >> own->shift, (high + offset) >> own->shift);
    }
    vu8 sums = (vu8)X86(packus_epi16)(halves[0], halves[1]);
    return u8_min(u8_max(sums, u8_splat(own->dst.low)), u8_splat(own->dst.high)) ^ own->dst.flip;
}
#else
SIMD_INLINE vu8 add_bytes(vu8 a, vu8 b, const ac_quantized_arithmetic *own)
{
    /* Held, or gcc takes the high halves apart to multiply them by one lane. */
    vs16 m = (vs16)f32_held((vf32)s16_splat(own->multipliers[0]));
    vs16 n = (vs16)f32_held((vf32)s16_splat(own->multipliers[1]));
    vs32 centered[4];
    EACH (i, 4) {
        vs32 sums = s16_multiply_half(s16_centered(a, own->a, i / 2), m, i % 2) +
                    s16_multiply_half(s16_centered(b, own->b, i / 2), n, i % 2);
#ifdef AC_SIMD_NEON
        centered[i] = (vs32)vrshlq_s32((int32x4_t)sums, vdupq_n_s32(-own->shift));
#else
        centered[i] = (sums + (1 << (own->shift - 1))) >> own->shift;
#endif
    }
    return u8_from_centered(centered, own->dst);
}
#endif

/* Vectors at a time, for what networks apply to whole tensors. */
enum { PAIRED = (SHORT_BODY_VECTORS + 1) / 2 };

#define BYTES(name, expression)                                                                    \
    AC_ELEMENTWISE_KERNEL_WITH(name, vu8, 2, ac_quantized_arithmetic, expression)

BYTES(sum, combine_bytes(AC_COMBINE_SUM, x, y, &p))
AC_ELEMENTWISE_KERNEL_OF(PAIRED, product, vu8, 2, ac_quantized_arithmetic,
                         combine_bytes(AC_COMBINE_PRODUCT, x, y, &p))
BYTES(minimum, combine_bytes(AC_COMBINE_MINIMUM, x, y, &p))
BYTES(maximum, combine_bytes(AC_COMBINE_MAXIMUM, x, y, &p))
BYTES(squared_sum, combine_bytes(AC_COMBINE_SQUARED_SUM, x, y, &p))
BYTES(prelu, combine_bytes(AC_COMBINE_PRELU, x, y, &p))
AC_ELEMENTWISE_KERNEL_OF(PAIRED, fixed_sum, vu8, 2, ac_quantized_arithmetic, add_bytes(x, y, &p))

AC_ELEMENTWISE_KERNEL_WITH(
    words, vs32, 2, ac_quantized_arithmetic,
    s32_into_range(s32_round_centered(combine(p.combination, x - p.zero_points[0],
                                              y - p.zero_points[1], p.factors)),
                   p.range))

const ac_combination_kernels AC_SIMD(ac_combinations) = {
    {NULL, sum, product, minimum, maximum, squared_sum, prelu, fixed_sum}, words};
