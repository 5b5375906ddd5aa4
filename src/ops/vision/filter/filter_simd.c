#include "ops/vision/filter/filter.h"
#include "simd/simd.h"

/* a + 4b + 6c + 4d + e. Twice over bytes it reaches 65,280, so 16 bits hold it. */
SIMD_INLINE vu16 binomial5(vu16 a, vu16 b, vu16 c, vu16 d, vu16 e)
{
    return a + e + ((b + d + c) << 2) + (c + c);
}

SIMD_INLINE vs16 gaussian5_across(const uint16_t *sums, size_t step)
{
    return (vs16)(binomial5(u16_load(sums), u16_load(sums + step), u16_load(sums + 2 * step),
                            u16_load(sums + 3 * step), u16_load(sums + 4 * step)) >>
                  8);
}

void AC_SIMD(ac_gaussian5x5_row)(const ac_stencil_rows *rows)
{
    const uint8_t *a = rows->src[0], *b = rows->src[1], *c = rows->src[2], *d = rows->src[3],
                  *e = rows->src[4];
    uint16_t *sums = rows->temporary;
    uint8_t *dst = rows->dst[0];
    size_t count = rows->count, step = rows->channels;
    for (size_t x = 0; x < count + 4 * step; x += U16_LANES)
        u16_store(sums + x,
                  binomial5(u8_load_widened(a + x), u8_load_widened(b + x), u8_load_widened(c + x),
                            u8_load_widened(d + x), u8_load_widened(e + x)));
    for (size_t x = 0; x < count; x += U8_LANES) {
        vu8 pixels = u8_narrow(gaussian5_across(sums + x, step),
                               gaussian5_across(sums + x + U16_LANES, step));
        u8_store_first(dst + x, pixels, count - x);
    }
}
