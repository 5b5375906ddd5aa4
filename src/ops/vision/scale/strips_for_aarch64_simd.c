/* Bilinear scaling of U8 in strips of columns; scale.h has the idea. Each step is done for all of a
 * strip's vectors before the next, so that an in-order core does not wait. */
#include "ops/vision/scale/scale.h"
#include "simd/registers.h"

enum { VECTORS = AC_STRIP_VALUES / U16_LANES };

typedef struct strip {
    uint8x16_t indices[AC_STRIP_MOST_WINDOWS][VECTORS], weights[VECTORS];
    size_t starts[AC_STRIP_MOST_WINDOWS][VECTORS];
} strip;

/* 256 times the values. */
SIMD_INLINE void scale_across(uint16x8_t *line, const strip *own, const uint8_t *src, int windows)
{
    uint8x16_t pairs[VECTORS], loaded[VECTORS];
    __builtin_prefetch(src + own->starts[0][0] + 2 * AC_ALIGNMENT); /* a later strip's */
    EACH (window, windows) {
        EACH (v, VECTORS)
            loaded[v] = SIMD_PINNED(vld1q_u8(src + own->starts[window][v]));
        EACH (v, VECTORS)
            pairs[v] = SIMD_PINNED(window ? vqtbx1q_u8(pairs[v], loaded[v], own->indices[window][v])
                                          : vqtbl1q_u8(loaded[v], own->indices[window][v]));
    }
    EACH (v, VECTORS)
        SIMD_EMIT("umull %0.8h, %1.8b, %2.8b", "=w"(line[v]), "w"(pairs[v]), "w"(own->weights[v]));
    EACH (v, VECTORS)
        SIMD_EMIT("umlal2 %0.8h, %1.16b, %2.16b", "+w"(line[v]), "w"(pairs[v]),
                  "w"(own->weights[v]));
}

SIMD_INLINE void blend_down(uint8_t *dst, uint16x8_t lines[2][VECTORS], uint16x8_t weights)
{
    uint32x4_t sums[VECTORS][2];
    uint16x8_t fine[VECTORS];
    EACH (v, VECTORS) {
        SIMD_EMIT("umull %0.4s, %1.4h, %2.h[0]", "=w"(sums[v][0]), "w"(lines[0][v]), "x"(weights));
        SIMD_EMIT("umull2 %0.4s, %1.8h, %2.h[0]", "=w"(sums[v][1]), "w"(lines[0][v]), "x"(weights));
    }
    EACH (v, VECTORS) {
        SIMD_EMIT("umlal %0.4s, %1.4h, %2.h[1]", "+w"(sums[v][0]), "w"(lines[1][v]), "x"(weights));
        SIMD_EMIT("umlal2 %0.4s, %1.8h, %2.h[1]", "+w"(sums[v][1]), "w"(lines[1][v]), "x"(weights));
    }
    EACH (v, VECTORS)
        fine[v] = SIMD_PINNED(vuzp2q_u16((uint16x8_t)sums[v][0], (uint16x8_t)sums[v][1]));
    uint8x16_t bytes[VECTORS / 2];
    EACH (i, VECTORS / 2)
        SIMD_EMIT("rshrn %0.8b, %1.8h, #8", "=w"(bytes[i]), "w"(fine[2 * i]));
    EACH (i, VECTORS / 2)
        SIMD_EMIT("rshrn2 %0.16b, %1.8h, #8", "+w"(bytes[i]), "w"(fine[2 * i + 1]));
    EACH (i, VECTORS / 2)
        vst1q_u8(dst + i * U8_LANES, bytes[i]);
}

SIMD_INLINE void scale_strip(const ac_strip_band *band, size_t first, uint8_t *dst, size_t stride,
                             int windows)
{
    const uint8_t *indices = ac_advance(band->packed, band->gather->indices);
    const int32_t *starts = ac_advance(band->packed, band->gather->starts);
    strip own;
    EACH (v, VECTORS) {
        size_t place = 2 * first + (size_t)v * AC_GATHER_WINDOW;
        own.weights[v] = vld1q_u8(band->weights + place);
        EACH (window, windows) {
            own.indices[window][v] = vld1q_u8(indices + place);
            own.starts[window][v] = (size_t)starts[place / AC_GATHER_WINDOW];
            place += band->gather->padded_bytes;
        }
    }
    uint16x8_t lines[2][VECTORS] = {0};
    for (const ac_strip_row *row = band->rows, *end = row + band->row_count; row < end;
         row++, dst += stride) {
        const uint8_t *sources[] = {row->sources[0], row->sources[1]};
        EACH (i, 2)
            if (sources[i])
                scale_across(lines[i], &own, sources[i], windows);
        uint16x8_t weights;
        SIMD_EMIT("ldr %s0, %1", "=x"(weights), "m"(row->weights));
        blend_down(dst, lines, weights);
    }
}

SIMD_INLINE void scale_strips(const ac_strip_band *band, int windows)
{
    uint8_t spare[AC_STRIP_BAND_ROWS][AC_STRIP_VALUES];
    for (size_t first = 0; first < band->values; first += AC_STRIP_VALUES) {
        size_t left = band->values - first;
        bool is_whole = left >= AC_STRIP_VALUES;
        scale_strip(band, first, is_whole ? band->dst + first : *spare,
                    is_whole ? band->dst_stride : sizeof *spare, windows);
        for (size_t y = 0; !is_whole && y < band->row_count; y++)
            memcpy(band->dst + y * band->dst_stride + first, spare[y], left);
    }
}

void ac_scale_strips_neon(const ac_strip_band *band)
{
    if (band->gather->windows == 1)
        scale_strips(band, 1);
    else if (band->gather->windows == 2)
        scale_strips(band, 2);
    else
        scale_strips(band, AC_STRIP_MOST_WINDOWS);
}
