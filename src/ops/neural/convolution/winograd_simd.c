/* The transforms of Winograd's F(2,3) and F(4,3), for a vector of channels at a time. */
#include "ops/neural/convolution/winograd_simd.h"

SIMD_INLINE void butterfly(vf32 *out, vf32 even, float factor, vf32 odd)
{
    out[0] = plus(even, factor, odd);
    out[1] = plus(even, -factor, odd);
}

/* In these, `size` is the points along a side: 4 or 6. */
SIMD_INLINE void transform_taps(vf32 *out, const vf32 *g, int size)
{
    if (size == 4) {
        vf32 even = f32_add(g[0], g[2]);
        out[0] = g[0];
        out[1] = f32_add(even, g[1]);
        out[2] = f32_subtract(even, g[1]);
        out[3] = g[2];
        return;
    }
    const vf32 scaled[] = {g[0], f32_multiply(g[1], f32_splat(NEAR)), g[2]};
    EACH (point, size)
        out[point] = transform_scaled_tap(scaled, point);
}

SIMD_INLINE void transform_pixels(vf32 *out, const vf32 *d, int size)
{
    if (size == 4) {
        out[0] = f32_subtract(d[0], d[2]);
        butterfly(out + 1, d[2], 1, d[1]);
        out[3] = f32_subtract(d[3], d[1]);
        return;
    }
    out[0] = plus(f32_add(d[0], d[4]), -2.5f, d[2]);
    butterfly(out + 1, plus(d[4], -2, d[2]), NEAR, plus(d[3], -2, d[1]));
    butterfly(out + 3, plus(d[4], -0.5f, d[2]), FAR, plus(d[3], -0.5f, d[1]));
    out[5] = plus(f32_add(d[1], d[5]), -2.5f, d[3]);
}

SIMD_INLINE void transform_sums(vf32 *out, const vf32 *m, int size)
{
    vf32 near_even = f32_add(m[1], m[2]), near_odd = f32_subtract(m[1], m[2]);
    if (size == 4) {
        out[0] = plus(m[0], 0.5f, near_even);
        out[1] = plus(m[3], 0.5f, near_odd);
        return;
    }
    vf32 far_even = f32_add(m[3], m[4]), far_odd = f32_subtract(m[3], m[4]);
    out[0] = plus(plus(m[0], NEAR_SCALE, near_even), FAR_SCALE, far_even);
    out[1] = plus(f32_multiply(f32_splat(NEAR_SCALE * NEAR), near_odd), FAR_SCALE * FAR, far_odd);
    out[2] = plus(f32_multiply(f32_splat(NEAR_SCALE / 2), near_even), FAR_SCALE * 2, far_even);
    out[3] = plus(plus(m[5], NEAR_SCALE * NEAR / 2, near_odd), FAR_SCALE * FAR * 2, far_odd);
}

SIMD_INLINE void transform_filter(float *points, size_t point_step, const float *taps, size_t width,
                                  int size)
{
    vf32 columns[3][LARGEST], line[3], row[LARGEST];
    EACH (x, 3) {
        EACH (y, 3)
            line[y] = f32_load_once(taps + (3 * y + x) * width);
        transform_taps(columns[x], line, size);
    }
    EACH (y, size) {
        transform_taps(row, (const vf32[]){columns[0][y], columns[1][y], columns[2][y]}, size);
        EACH (x, size) {
            f32_store(points, row[x]);
            SIMD_ADVANCE(points, point_step);
        }
    }
}

SIMD_INLINE void transform_filters(const ac_filter_block *shared, int size)
{
    const ac_filter_block block = *shared;
    for (size_t channel = 0; channel < block.channels; channel++)
        for (size_t x = 0; x < block.width; x += F32_LANES)
            transform_filter(block.points + channel * block.row_step + x, block.point_step,
                             block.taps + channel * 9 * block.width + x, block.width, size);
}

/* `count` is the lanes that exist. Whole tiles need no checks. */
SIMD_INLINE void transform_input_vector(const ac_tile *tile, size_t c, size_t count, int size,
                                        bool is_whole)
{
    vf32 rows[LARGEST][LARGEST], line[LARGEST], column[LARGEST];
    int left = (int)tile->first[1], right = (int)tile->end[1];
    for (int y = 0; y < size; y++) {
        bool is_inside = y >= tile->first[0] && y < tile->end[0];
        ptrdiff_t at =
            (ptrdiff_t)c + (y - (ptrdiff_t)tile->first[0]) * tile->steps[0] - left * tile->steps[1];
        AC_UNROLL
        for (int x = 0; x < size; x++, at += tile->steps[1])
            line[x] = is_whole ? f32_load_once(tile->pixels + at)
                      : is_inside && x >= left && x < right
                          ? f32_load_first(tile->pixels + at, count)
                          : f32_splat(0);
        transform_pixels(rows[y], line, size);
    }
    for (int x = 0; x < size; x++) {
        EACH (y, size)
            line[y] = rows[y][x];
        transform_pixels(column, line, size);
        EACH (y, size)
            f32_store(tile->points + (y * size + x) * tile->point_step + c, column[y]);
    }
}

SIMD_INLINE void transform_input(const ac_tile *shared, int size)
{
    const ac_tile tile = *shared; /* a copy that no store can change */
    bool is_whole = tile.end[0] - tile.first[0] == size && tile.end[1] - tile.first[1] == size;
    for (size_t c = 0; c < tile.channels; c += F32_LANES) {
        if (c + F32_LANES > tile.channels)
            transform_input_vector(&tile, c, tile.channels - c, size, false);
        else if (is_whole)
            transform_input_vector(&tile, c, F32_LANES, size, true);
        else
            transform_input_vector(&tile, c, F32_LANES, size, false);
    }
}

SIMD_INLINE void transform_output_vector(const ac_tile *tile, size_t c, size_t count, int size,
                                         bool is_whole)
{
    vf32 columns[LARGEST][LARGEST - 2], line[LARGEST], row[LARGEST - 2];
    for (int x = 0; x < size; x++) {
        EACH (y, size)
            line[y] = f32_load_once(tile->points + (y * size + x) * tile->point_step + c);
        transform_sums(columns[x], line, size);
    }
    vf32 low = f32_splat(tile->low), high = f32_splat(tile->high), bias = f32_load(tile->bias + c);
    for (int y = 0; y < (is_whole ? size - 2 : tile->end[0]); y++) {
        EACH (x, size)
            line[x] = columns[x][y];
        transform_sums(row, line, size);
        EACH (x, size - 2) {
            if (!is_whole && x >= tile->end[1])
                break;
            vf32 sum = f32_add(row[x], bias);
            ptrdiff_t at = y * tile->residual_steps[0] + x * tile->residual_steps[1];
            if (tile->residual)
                sum = f32_add(sum, f32_load_first(tile->residual + at + c, count));
            f32_store_first(tile->pixels + y * tile->steps[0] + x * tile->steps[1] + c,
                            f32_clamp(sum, low, high), count);
        }
    }
}

SIMD_INLINE void transform_output(const ac_tile *shared, int size)
{
    const ac_tile tile = *shared;
    bool is_whole = tile.end[0] == size - 2 && tile.end[1] == size - 2;
    for (size_t c = 0; c < tile.channels; c += F32_LANES) {
        if (is_whole && c + F32_LANES <= tile.channels)
            transform_output_vector(&tile, c, F32_LANES, size, true);
        else
            transform_output_vector(&tile, c, tile.channels - c, size, false);
    }
}

#define DEFINE_TRANSFORMS(outputs)                                                                 \
    static void filters_##outputs(const ac_filter_block *block)                                    \
    {                                                                                              \
        transform_filters(block, (outputs) + 2);                                                   \
    }                                                                                              \
    static void input_##outputs(const ac_tile *tile)                                               \
    {                                                                                              \
        transform_input(tile, (outputs) + 2);                                                      \
    }                                                                                              \
    static void output_##outputs(const ac_tile *tile)                                              \
    {                                                                                              \
        transform_output(tile, (outputs) + 2);                                                     \
    }

DEFINE_TRANSFORMS(2)
DEFINE_TRANSFORMS(4)

const ac_transform_kernels AC_SIMD(ac_winograd_2) = {filters_2, input_2, output_2};
const ac_transform_kernels AC_SIMD(ac_winograd_4) = {filters_4, input_4, output_4};
