#include "ops/neural/convolution/depthwise_f16.h"
#include "simd/f16.h"

enum { PIXELS = 4, MOST_COLUMNS = 11, MOST_HELD = 3 * 6 };

/* Those that are constants unroll, and the pixels of a tile then share their loads. */
typedef struct geometry {
    int pixels;
    size_t height, width, stride, dilation;
    bool is_constant; /* all but the height */
} geometry;

SIMD_INLINE void add_line(vf16 *sums, geometry g, const uint16_t *const *src, size_t channel,
                          const uint16_t *weights)
{
    if (!g.is_constant) {
        for (size_t tap = 0; tap < g.width; tap++, src += g.dilation) {
            vf16 weight = f16_load(weights + tap * F16_LANES);
            EACH (p, g.pixels)
                sums[p] = f16_fma(sums[p], weight, f16_load(src[p * g.stride] + channel));
        }
        return;
    }
    vf16 columns[MOST_COLUMNS];
    AC_UNROLL
    for (size_t x = 0; x < (g.pixels - 1) * g.stride + g.width; x++)
        columns[x] = f16_load(src[x] + channel);
    AC_UNROLL
    for (size_t tap = 0; tap < g.width; tap++) {
        vf16 weight = f16_load(weights + tap * F16_LANES);
        EACH (p, g.pixels)
            sums[p] = f16_fma(sums[p], weight, columns[p * g.stride + tap]);
    }
}

/* `is_held`: the kernel is 3x3 with a stride of 1, whose pointers fit in registers. */
SIMD_INLINE void sum_tile(const ac_depthwise_f16_row *row, geometry g, bool is_held, size_t x)
{
    const uint16_t *const *src = row->src + x * g.stride, *held[MOST_HELD];
    const int held_lines = is_held ? 3 : 0;
    EACH (i, held_lines * 6)
        held[i] = src[i / 6 * row->width + i % 6];

    const uint16_t *weights = row->weights;
    vf16 low = f16_splat(row->low), high = f16_splat(row->high);
    for (size_t next = 0; next < row->channels; next += F16_LANES) {
        size_t channel = next + F16_LANES < row->channels ? next : row->channels - F16_LANES;
        vf16 sums[PIXELS];
        EACH (p, g.pixels)
            sums[p] = f16_load(weights);
        weights += F16_LANES;
        AC_UNROLL
        for (int y = 0; y < held_lines; y++, weights += 3 * F16_LANES)
            add_line(sums, g, held + y * 6, channel, weights);
        for (size_t y = 0; !is_held && y < g.height; y++, weights += g.width * F16_LANES)
            add_line(sums, g, src + y * row->width, channel, weights);
        if (row->residual) {
            EACH (p, g.pixels)
                sums[p] += f16_load(row->residual + (x + p) * row->residual_step + channel);
        }
        EACH (p, g.pixels)
            f16_store(row->dst + (x + p) * row->dst_step + channel, f16_clamp(sums[p], low, high));
    }
}

/* The last tile ends with the last pixel. */
SIMD_INLINE void sum_row(const ac_depthwise_f16_row *row, geometry g, bool is_held)
{
    for (size_t x = 0; x < row->pixels; x += g.pixels)
        sum_tile(row, g, is_held, x + g.pixels < row->pixels ? x : row->pixels - g.pixels);
}

void AC_SIMD(ac_depthwise_f16)(const ac_depthwise_f16_row *shared)
{
    const ac_depthwise_f16_row row = *shared; /* a copy that no store can change */
    size_t height = row.taps[0], width = row.taps[1], stride = row.stride;
    size_t plain_width = row.dilation == 1 ? width : 0;
    if (row.pixels < PIXELS)
        sum_row(&row, (geometry){1, height, width, stride, row.dilation, false}, false);
    else if (plain_width == 3 && stride == 1 && height == 3)
        sum_row(&row, (geometry){PIXELS, 3, 3, 1, 1, true}, true);
    else if (plain_width == 3 && stride == 2)
        sum_row(&row, (geometry){PIXELS, height, 3, 2, 1, true}, false);
    else if (plain_width == 5 && stride == 1)
        sum_row(&row, (geometry){PIXELS, height, 5, 1, 1, true}, false);
    else if (plain_width == 5 && stride == 2)
        sum_row(&row, (geometry){PIXELS, height, 5, 2, 1, true}, false);
    else
        sum_row(&row, (geometry){PIXELS, height, width, stride, row.dilation, false}, false);
}
