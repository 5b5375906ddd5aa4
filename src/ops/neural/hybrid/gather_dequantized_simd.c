#include "ops/neural/hybrid/gather_dequantized.h"
#include "simd/simd.h"

/* Up to U8_LANES integers from `first` on, one in each byte. */
SIMD_INLINE vu8 load_integers(ac_hybrid_integers integers, size_t first, size_t count)
{
    if (integers.bits == 8)
        return u8_load_first(integers.bytes + first, count);
    vu16 pairs = u8_widen_low(u8_load_first(integers.bytes + first / 2, (count + 1) / 2));
    return (vu8)((pairs | pairs << 4) & 0x0f0f);
}

void AC_SIMD(ac_dequantize_block)(float *dst, ac_hybrid_integers integers, size_t count,
                                  ac_hybrid_block block)
{
    vs16 zero_point = s16_splat((int16_t)(block.zero_point + (1 << (integers.bits - 1))));
    vf32 scale = f32_splat(block.scale);
    for (size_t done = 0; done < count; done += U8_LANES) {
        vu8 bytes = load_integers(integers, done, count - done) ^ (uint8_t)integers.flip;
        vs16 low = (vs16)u8_widen_low(bytes) - zero_point;
        vs16 high = (vs16)u8_widen_high(bytes) - zero_point;
        vs32 quarters[] = {s16_widen_low(low), s16_widen_high(low), s16_widen_low(high),
                           s16_widen_high(high)};
        EACH (i, 4) {
            size_t first = done + (size_t)i * F32_LANES;
            if (first < count)
                f32_store_first(dst + first, f32_multiply(f32_from_s32(quarters[i]), scale),
                                count - first);
        }
    }
}
