#include "ops/vision/scale/scale.h"
#include "simd/simd.h"

static void blend_rows(uint16_t *dst, const uint8_t *top, const uint8_t *bottom, int weight,
                       size_t count)
{
    vu16 upper = u16_splat(AC_SCALE_ONE - weight), lower = u16_splat(weight);
    for (size_t x = 0; x < count; x += U8_LANES) {
        vu8 a = u8_load_first(top + x, count - x), b = u8_load_first(bottom + x, count - x);
        u16_store(dst + x, u8_widen_low(a) * upper + u8_widen_low(b) * lower);
        u16_store(dst + x + U16_LANES, u8_widen_high(a) * upper + u8_widen_high(b) * lower);
    }
}

SIMD_INLINE vs32 blend_quarter(const uint16_t *src, const int32_t *offsets, const int32_t *weights,
                               size_t channels)
{
    /* In a grey row, one gather brings both neighbours. */
    vu32 pair = u32_gather(src, offsets);
    vs32 left = (vs32)(pair & 0xffff);
    vs32 right = (vs32)(channels == 1 ? pair >> 16 : u32_gather(src + channels, offsets) & 0xffff);
    vs32 sum = (left << AC_SCALE_WEIGHT_BITS) + (right - left) * s32_load(weights);
    return (sum + AC_SCALE_ONE * AC_SCALE_ONE / 2) >> 2 * AC_SCALE_WEIGHT_BITS;
}

static void blend_columns(uint8_t *dst, const uint16_t *src, const int32_t *offsets,
                          const int32_t *weights, size_t channels, size_t count)
{
    for (size_t x = 0; x < count; x += U8_LANES) {
        vs32 quarters[4];
        AC_UNROLL
        for (size_t i = 0; i < 4; i++)
            quarters[i] = blend_quarter(src, offsets + x + i * F32_LANES,
                                        weights + x + i * F32_LANES, channels);
        vu8 values =
            u8_narrow(s16_narrow(quarters[0], quarters[1]), s16_narrow(quarters[2], quarters[3]));
        u8_store_first(dst + x, values, count - x);
    }
}

const ac_scale_kernels AC_SIMD(ac_scale_table) = {blend_rows, blend_columns};
