/* Bilinear sampling well inside an image, for AArch64. The four neighbours of 16 pixels are copied
 * together, and split into a vector of bytes for each channel and corner. */
#pragma once

#include "ops/vision/warp/warp.h"
#include "simd/registers.h"

enum { GROUP = U8_LANES, GROUP_VECTORS = GROUP / F32_LANES };

typedef struct group {
    uint32_t offsets[GROUP];
    uint8x16_t fractions[2]; /* across and down */
} group;

SIMD_INLINE uint8x16_t low_bytes(const uint32x4_t *values)
{
    return vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)values[0], (uint16x8_t)values[1]),
                     (uint8x16_t)vuzp1q_u16((uint16x8_t)values[2], (uint16x8_t)values[3]));
}

/* Returns false unless all that the pixels read lies inside. Each reads four bytes. */
SIMD_INLINE bool locate_group(group *own, const ac_warp_source *src, const int32_t *fixed_x,
                              const int32_t *fixed_y, int channels)
{
    uint32x4_t x[GROUP_VECTORS], y[GROUP_VECTORS], columns[GROUP_VECTORS], rows[GROUP_VECTORS];
    EACH (i, GROUP_VECTORS) {
        x[i] = (uint32x4_t)s32_load(fixed_x + i * F32_LANES);
        y[i] = (uint32x4_t)s32_load(fixed_y + i * F32_LANES);
        columns[i] = x[i] >> AC_WARP_FRACTION_BITS; /* what was negative is now too large */
        rows[i] = y[i] >> AC_WARP_FRACTION_BITS;
    }
    uint32_t width = (uint32_t)ac_max(src->width - (channels == 3 ? 2 : 1), 0);
    uint32x4_t is_outside =
        vcgeq_u32(vmaxq_u32(vmaxq_u32(columns[0], columns[1]), vmaxq_u32(columns[2], columns[3])),
                  vdupq_n_u32(width)) |
        vcgeq_u32(vmaxq_u32(vmaxq_u32(rows[0], rows[1]), vmaxq_u32(rows[2], rows[3])),
                  vdupq_n_u32((uint32_t)src->height - 1));
    EACH (i, GROUP_VECTORS)
        vst1q_u32(own->offsets + i * F32_LANES,
                  rows[i] * (uint32_t)src->row_stride + columns[i] * (uint32_t)channels);
    own->fractions[0] = low_bytes(x);
    own->fractions[1] = low_bytes(y);
    return !simd_any((vu8)is_outside);
}

/* Pairs of grey pixels are joined in integer registers, beside the loads. */
SIMD_INLINE void gather_grey(uint8x16_t planes[2][4], const uint8_t *pixels, const group *own)
{
    uint64_t words[GROUP / 4] = {0};
    EACH (i, GROUP) {
        uint16_t pair;
        memcpy(&pair, pixels + own->offsets[i], sizeof pair);
        words[i / 4] |= (uint64_t)pair << i % 4 * 16;
    }
    uint8x16_t first = (uint8x16_t)(uint64x2_t){words[0], words[1]};
    uint8x16_t second = (uint8x16_t)(uint64x2_t){words[2], words[3]};
    planes[0][0] = vuzp1q_u8(first, second);
    planes[1][0] = vuzp2q_u8(first, second);
}

/* [side][channel], of one row. */
SIMD_INLINE void gather_planes(uint8x16_t planes[2][4], const uint8_t *pixels, const group *own,
                               int channels)
{
    enum { BATCH = 8 }; /* loads that are under way before the first is needed */
    const size_t size = sizeof(uint32_t);
    uint8_t copies[2][GROUP * 4];
    const int sides = channels > 2 ? 2 : 1; /* or a pixel and its neighbour are one piece */
    EACH (side, sides) {
        EACH (batch, GROUP / BATCH) {
            uint32_t values[BATCH] = {0};
            EACH (i, BATCH)
                memcpy(&values[i], pixels + side * channels + own->offsets[batch * BATCH + i],
                       size);
            EACH (i, BATCH)
                memcpy(copies[side] + (batch * BATCH + i) * size, &values[i], size);
        }
    }
    __asm__("" : "+m"(copies)); /* or they are put together lane by lane, which is slower */
    EACH (side, sides) {
        uint8x16x4_t four = vld4q_u8(copies[side]);
        EACH (i, 4)
            planes[channels == 2 ? i / 2 : side][channels == 2 ? i % 2 : i] = four.val[i];
    }
}

SIMD_INLINE uint8x8_t half_of(uint8x16_t bytes, int half)
{
    return half ? vget_high_u8(bytes) : vget_low_u8(bytes);
}

/* The rows are [top or bottom][side][channel]. */
SIMD_INLINE uint8x16_t blend_plane(uint8x16_t rows[2][2][4], int channel, const group *own)
{
    uint8x8_t halves[2];
    EACH (half, 2) {
        uint8x8_t across = half_of(own->fractions[0], half);
        uint16x8_t lines[2], lower = vmovl_u8(half_of(own->fractions[1], half));
        uint16x8_t upper = vdupq_n_u16(1 << AC_WARP_FRACTION_BITS) - lower;
        EACH (y, 2) {
            uint8x8_t left = half_of(rows[y][0][channel], half);
            lines[y] = vmlsl_u8(vshll_n_u8(left, AC_WARP_FRACTION_BITS), left, across);
            lines[y] = vmlal_u8(lines[y], half_of(rows[y][1][channel], half), across);
        }
        uint32x4_t low = vmull_u16(vget_low_u16(lines[0]), vget_low_u16(upper));
        uint32x4_t high = vmull_high_u16(lines[0], upper);
        low = vmlal_u16(low, vget_low_u16(lines[1]), vget_low_u16(lower));
        high = vmlal_high_u16(high, lines[1], lower);
        halves[half] = vmovn_u16(vrshrn_high_n_u32(vrshrn_n_u32(low, 16), high, 16));
    }
    return vcombine_u8(halves[0], halves[1]);
}

SIMD_INLINE void sample_group(uint8_t *dst, const ac_warp_source *src, const group *own,
                              int channels)
{
    uint8x16_t rows[2][2][4], results[4];
    EACH (y, 2) {
        if (channels == 1)
            gather_grey(rows[y], src->pixels + y * src->row_stride, own);
        else
            gather_planes(rows[y], src->pixels + y * src->row_stride, own, channels);
    }
    EACH (channel, channels)
        results[channel] = blend_plane(rows, channel, own);
    if (channels == 1)
        vst1q_u8(dst, results[0]);
    else if (channels == 2)
        vst2q_u8(dst, ((uint8x16x2_t){{results[0], results[1]}}));
    else if (channels == 3)
        vst3q_u8(dst, ((uint8x16x3_t){{results[0], results[1], results[2]}}));
    else
        vst4q_u8(dst, ((uint8x16x4_t){{results[0], results[1], results[2], results[3]}}));
}
