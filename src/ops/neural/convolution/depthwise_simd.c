#include "ops/neural/convolution/depthwise.h"
#include "simd/simd.h"

#include <math.h>

enum { TILE = 7, SHORT_TILE = AC_DEPTHWISE_SHORTEST_LINE, VECTORS = 4 };

/* `count` is the lanes of each vector. */
SIMD_INLINE void sum_vectors(const ac_depthwise_run *run, size_t pixel, size_t c, int vectors,
                             size_t count)
{
    vf32 sums[VECTORS];
    AC_UNROLL
    for (int v = 0; v < vectors; v++) {
        size_t at = c + v * F32_LANES;
        sums[v] = f32_load_first(run->bias + at, count);
        if (run->residual)
            sums[v] = f32_add(
                sums[v], f32_load_first(run->residual + pixel * run->residual_step + at, count));
    }
    for (ptrdiff_t y = 0; y < (ptrdiff_t)run->taps[0]; y++) {
        for (ptrdiff_t x = 0; x < (ptrdiff_t)run->taps[1]; x++) {
            const float *src = run->src + pixel * run->src_step + c +
                               (y * run->src_steps[0] + x * run->src_steps[1]);
            ptrdiff_t tap = (ptrdiff_t)c + y * run->weight_steps[0] + x * run->weight_steps[1];
            AC_UNROLL
            for (int v = 0; v < vectors; v++) {
                vf32 value = f32_load_first(src + v * F32_LANES, count);
                sums[v] = run->weights ? f32_fma(sums[v], value,
                                                 f32_load(run->weights + tap + v * F32_LANES))
                                       : f32_add(sums[v], value);
            }
        }
    }
    vf32 low = f32_splat(run->low), high = f32_splat(run->high);
    float *dst = run->dst + pixel * run->dst_step + c;
    AC_UNROLL
    for (int v = 0; v < vectors; v++)
        f32_store_first(dst + v * F32_LANES, f32_clamp(sums[v], low, high), count);
}

static void sum_inside(const ac_depthwise_run *run)
{
    for (size_t pixel = 0; pixel < run->pixels; pixel++) {
        size_t c = 0;
        for (; c + VECTORS * F32_LANES <= run->channels; c += VECTORS * F32_LANES)
            sum_vectors(run, pixel, c, VECTORS, F32_LANES);
        for (; c < run->channels; c += F32_LANES)
            sum_vectors(run, pixel, c, 1, run->channels - c);
    }
}

/* Constants of a line's kernel, and where a tile of it lies. */
typedef struct tile {
    int pixels, size, stride;
    ptrdiff_t x, column; /* of its first pixel, and of that pixel's first tap */
} tile;

/* One row of the kernel. Its weights and the tile's sums stay in registers, and each input is
 * loaded once for all the pixels that it reaches. */
SIMD_INLINE void add_row(vf32 *sums, const ac_depthwise_run *run, tile at, const float *src,
                         const float *taps)
{
    static const float zeros[F32_LANES];
    const int span = (at.pixels - 1) * at.stride + at.size;
    vf32 weights[AC_DEPTHWISE_WIDEST];
    AC_UNROLL
    for (int k = 0; k < at.size; k++)
        weights[k] = f32_load(taps + k * run->weight_steps[1]);
    AC_UNROLL
    for (int i = 0; i < span; i++) {
        bool is_padding = (i < at.size / 2 && at.column + i < 0) ||
                          (i >= span - at.size / 2 && at.column + i >= run->width);
        vf32 value = f32_load(is_padding ? zeros : src + (at.column + i) * run->src_steps[1]);
        AC_UNROLL
        for (int k = 0; k < at.size; k++)
            if (i >= k && (i - k) % at.stride == 0 && (i - k) / at.stride < at.pixels)
                sums[(i - k) / at.stride] = f32_fma(sums[(i - k) / at.stride], value, weights[k]);
    }
}

SIMD_INLINE void sum_tile(const ac_depthwise_run *run, tile at)
{
    vf32 low = f32_splat(run->low), high = f32_splat(run->high);
    bool clamps = run->low != -INFINITY || run->high != INFINITY;
    size_t last = run->channels - F32_LANES; /* the last vector may overlap the one before */
    for (size_t next = 0; next < run->channels; next += F32_LANES) {
        size_t c = next < last ? next : last;
        vf32 sums[TILE], bias = f32_load(run->bias + c);
        AC_UNROLL
        for (int i = 0; i < at.pixels; i++)
            sums[i] = bias;
        for (size_t y = 0; y < run->taps[0]; y++)
            add_row(sums, run, at, run->src + y * run->src_steps[0] + c,
                    run->weights + y * run->weight_steps[0] + c);
        if (run->residual) {
            AC_UNROLL
            for (int i = 0; i < at.pixels; i++)
                sums[i] =
                    f32_add(sums[i], f32_load(run->residual + (at.x + i) * run->residual_step + c));
        }
        if (clamps) {
            AC_UNROLL
            for (int i = 0; i < at.pixels; i++)
                sums[i] = f32_clamp(sums[i], low, high);
        }
        AC_UNROLL
        for (int i = 0; i < at.pixels; i++)
            f32_store(run->dst + (at.x + i) * run->dst_step + c, sums[i]);
    }
}

/* The last tile may overlap the one before. */
SIMD_INLINE void sum_line(const ac_depthwise_run *shared, int size, int stride)
{
    const ac_depthwise_run run = *shared; /* a copy that no store can change */
    ptrdiff_t pixels = (ptrdiff_t)run.pixels;
    for (ptrdiff_t done = 0; done < pixels;) {
        bool is_short = pixels < TILE || pixels - done <= SHORT_TILE;
        done += is_short ? SHORT_TILE : TILE;
        ptrdiff_t x = (done < pixels ? done : pixels) - (is_short ? SHORT_TILE : TILE);
        if (is_short)
            sum_tile(&run, (tile){SHORT_TILE, size, stride, x, run.origin + x * stride});
        else
            sum_tile(&run, (tile){TILE, size, stride, x, run.origin + x * stride});
    }
}

#define DEFINE_LINE(size, stride)                                                                  \
    static void line_##size##_##stride(const ac_depthwise_run *run)                                \
    {                                                                                              \
        sum_line(run, size, stride);                                                               \
    }

DEFINE_LINE(3, 1)
DEFINE_LINE(3, 2)
DEFINE_LINE(5, 1)
DEFINE_LINE(5, 2)
DEFINE_LINE(7, 1)

const ac_depthwise_kernels AC_SIMD(ac_depthwise_f32) = {
    .inside = sum_inside,
    .line = {[3] = {NULL, line_3_1, line_3_2},
             [5] = {NULL, line_5_1, line_5_2},
             [7] = {NULL, line_7_1}},
    .lanes = F32_LANES,
};
