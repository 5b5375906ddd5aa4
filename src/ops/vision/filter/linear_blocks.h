/* Separable filters on a block of rows, for AArch64. A vector of columns goes down the block, and
 * its sums across stay in registers. That loads half as much as two passes through lines, and loads
 * are what an in-order core is slow at. */
#pragma once

#include "ops/vision/filter/filter.h"
#include "ops/vision/filter/linear_weights.h"
#include "simd/registers.h"

typedef vu8 divider(u16_pair sum);

/* Where each tap's vector is in a row. At an edge, its lanes are picked so as to make the border.
 */
typedef struct tap_places {
    size_t offsets[MAX_TAPS];
    const uint8_t (*lanes)[U8_LANES];
} tap_places;

/* weigh() for bytes, which NEON widens as it adds or multiplies. */
SIMD_INLINE u16_pair weigh_bytes(const vu8 *taps, weights w)
{
    u16_pair sums;
    EACH (half, 2) {
        uint8x8_t own[MAX_TAPS];
        EACH (i, 2 * w.radius + 1)
            own[i] = half ? vget_high_u8((uint8x16_t)taps[i]) : vget_low_u8((uint8x16_t)taps[i]);
        uint16x8_t sum =
            w.odd ? vsubl_u8(own[2 * w.radius], own[0]) : vaddl_u8(own[2 * w.radius], own[0]);
        sum *= w.of[w.radius];
        EACH (i, 2 * w.radius - 1) {
            int factor = w.of[i + 1 < w.radius ? w.radius - i - 1 : i + 1 - w.radius];
            if (factor == 1)
                sum = vaddw_u8(sum, own[i + 1]);
            else if (factor)
                sum = vmlal_u8(sum, own[i + 1], vdup_n_u8((uint8_t)factor));
        }
        sums.half[half] = (vu16)sum;
    }
    return sums;
}

/* weigh() for the next rows of a column. Binomial weights come of adding neighbours again and
 * again, and then each row needs only one new sum at each level, since the compiler keeps the
 * others. */
SIMD_INLINE u16_pair weigh_down(const u16_pair *rows, weights w)
{
    if (w.odd || w.of[w.radius] != 1 || w.of[w.radius - 1] != 2 * w.radius)
        return weigh(rows, w);
    u16_pair sums[MAX_TAPS];
    EACH (i, 2 * w.radius + 1)
        sums[i] = rows[i];
    EACH (level, 2 * w.radius) {
        EACH (i, 2 * (2 * w.radius - level))
            sums[i / 2].half[i % 2] =
                (vu16)f32_held((vf32)(sums[i / 2].half[i % 2] + sums[i / 2 + 1].half[i % 2]));
    }
    return sums[0];
}

/* Smooths if it has a divider, and otherwise gives both gradients. */
SIMD_INLINE void filter_column(const ac_linear_block *block, size_t x, tap_places places,
                               bool is_edge, weights smooth, weights slope, divider *divide)
{
    const int taps = 2 * smooth.radius + 1;
    u16_pair smoothed[AC_LINEAR_ROWS + MAX_TAPS], sloped[AC_LINEAR_ROWS + MAX_TAPS];
    vu8 loaded[MAX_TAPS];
    EACH (i, taps)
        loaded[i] = u8_load(block->src[0] + places.offsets[i]);
    EACH (y, AC_LINEAR_ROWS + taps - 1) {
        EACH (i, is_edge * taps)
            if (i != smooth.radius)
                loaded[i] = (vu8)vqtbl1q_u8((uint8x16_t)loaded[i], vld1q_u8(places.lanes[i]));
        smoothed[y] = weigh_bytes(loaded, smooth);
        sloped[y] = weigh_bytes(loaded, slope);
        /* The next row is loaded before the stores, which a compiler could not move it past. */
        EACH (i, (y + 1 < AC_LINEAR_ROWS + taps - 1) * taps)
            loaded[i] = u8_load(block->src[y + 1] + places.offsets[i]);
        const int top = y - (taps - 1);
        if (top >= 0 && divide) {
            u8_store((uint8_t *)block->dst[0][top] + x, divide(weigh_down(smoothed + top, smooth)));
        } else if (top >= 0) {
            u16_store_pair((uint16_t *)block->dst[0][top] + x, weigh_down(sloped + top, smooth));
            u16_store_pair((uint16_t *)block->dst[1][top] + x, weigh(smoothed + top, slope));
        }
    }
}

SIMD_INLINE void filter_block(const ac_linear_block *restrict block, weights smooth, weights slope,
                              divider *divide)
{
    const size_t step = block->channels, end = block->count - U8_LANES;
    const size_t reach = (size_t)smooth.radius * step;
    tap_places places;
    for (int side = 0; side < 2; side++) {
        size_t x = side ? end : 0;
        EACH (i, 2 * smooth.radius + 1) {
            size_t offset = x + i * step - reach;
            places.offsets[i] = (side ? i > smooth.radius : i < smooth.radius) ? x : offset;
        }
        places.lanes = block->edge_lanes[side];
        filter_column(block, x, places, true, smooth, slope, divide);
    }
    for (size_t next = U8_LANES; next < end; next += U8_LANES) {
        size_t x = next < end - reach ? next : end - reach;
        EACH (i, 2 * smooth.radius + 1)
            places.offsets[i] = x + i * step - reach;
        filter_column(block, x, places, false, smooth, slope, divide);
    }
}
