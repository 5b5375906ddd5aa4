/* The transforms of Winograd's F(2,3) and F(4,3), for a vector of channels at a time.
 *
 * With a stride of 2, the outer taps meet only even pixels, which is F(2,2), and the middle tap
 * only odd ones. Two outputs then take five products in place of six. */
#include "ops/neural/convolution/winograd_simd.h"
#include "simd/real.h"

/* The points of a tile along each side: 4, 6, or STRIDED. */
typedef struct sides {
    int height, width;
} sides;

enum { STRIDED = 5 };

SIMD_INLINE int outputs_of(int size)
{
    return size == STRIDED ? 2 : size - 2;
}

/* Only half arithmetic has so little range that a transform can overflow where the result fits. */
enum { CAN_OVERFLOW = sizeof(real) < sizeof(float) };

SIMD_INLINE vreal add_times(vreal a, float factor, vreal b)
{
    return real_fma(a, b, real_splat(factor));
}

SIMD_INLINE vreal times(float factor, vreal a)
{
    return real_multiply(a, real_splat(factor));
}

SIMD_INLINE void butterfly(vreal *out, vreal even, float factor, vreal odd)
{
    out[0] = factor == 1 ? real_add(even, odd) : add_times(even, factor, odd);
    out[1] = factor == 1 ? real_subtract(even, odd) : add_times(even, -factor, odd);
}

SIMD_INLINE void transform_taps(vf32 *out, const vf32 *g, int size)
{
    if (size == STRIDED) {
        out[0] = g[0];
        out[1] = out[3] = g[1];
        out[2] = f32_add(g[0], g[2]);
        out[4] = g[2];
        return;
    }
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

SIMD_INLINE void transform_pixels(vreal *out, const vreal *d, int size)
{
    if (size == STRIDED) {
        EACH (i, STRIDED)
            out[i] = i % 4 ? d[i] : real_subtract(d[i], d[2]);
        return;
    }
    if (size == 4) {
        out[0] = real_subtract(d[0], d[2]);
        butterfly(out + 1, d[2], 1, d[1]);
        out[3] = real_subtract(d[3], d[1]);
        return;
    }
    out[0] = add_times(real_add(d[0], d[4]), -2.5f, d[2]);
    out[5] = add_times(real_add(d[1], d[5]), -2.5f, d[3]);
    vreal evens[] = {add_times(d[4], -2, d[2]), add_times(d[4], -0.5f, d[2])};
    vreal odds[] = {add_times(d[3], -2, d[1]), add_times(d[3], -0.5f, d[1])};
    butterfly(out + 1, evens[0], NEAR, odds[0]);
    butterfly(out + 3, evens[1], FAR, odds[1]);
}

SIMD_INLINE void transform_sums(vreal *out, const vreal *m, int size)
{
    if (size == STRIDED) {
        out[0] = real_add(real_add(m[0], m[1]), m[2]);
        out[1] = real_add(real_add(m[3], m[4]), m[2]);
        return;
    }
    vreal near_even = real_add(m[1], m[2]), near_odd = real_subtract(m[1], m[2]);
    if (size == 4) {
        out[0] = add_times(m[0], 0.5f, near_even);
        out[1] = add_times(m[3], 0.5f, near_odd);
        return;
    }
    vreal far_even = real_add(m[3], m[4]), far_odd = real_subtract(m[3], m[4]);
    out[0] = add_times(m[0], NEAR_SCALE, near_even);
    out[1] = times(NEAR_SCALE * NEAR, near_odd);
    out[2] = times(NEAR_SCALE / 2, near_even);
    out[3] = add_times(m[5], NEAR_SCALE * NEAR / 2, near_odd);
    out[0] = add_times(out[0], FAR_SCALE, far_even);
    out[1] = add_times(out[1], FAR_SCALE * FAR, far_odd);
    out[2] = add_times(out[2], FAR_SCALE * 2, far_even);
    out[3] = add_times(out[3], FAR_SCALE * FAR * 2, far_odd);
}

/* Filters are transformed in F32, and rounded once. */
SIMD_INLINE void store_filters(real *points, vf32 values)
{
#ifdef AC_SIMD_FP16
    vst1_u16(points, (uint16x4_t)vcvt_f16_f32(values));
#else
    f32_store(points, values);
#endif
}

SIMD_INLINE void transform_filter(real *points, size_t point_step, const float *taps, size_t width,
                                  sides size)
{
    vf32 columns[3][LARGEST], line[3], row[LARGEST];
    EACH (x, 3) {
        EACH (y, 3)
            line[y] = f32_load_once(taps + (3 * y + x) * width);
        transform_taps(columns[x], line, size.height);
    }
    EACH (y, size.height) {
        transform_taps(row, (const vf32[]){columns[0][y], columns[1][y], columns[2][y]},
                       size.width);
        EACH (x, size.width) {
            store_filters(points, row[x]);
            SIMD_ADVANCE(points, point_step);
        }
    }
}

SIMD_INLINE void transform_filters(const ac_filter_block *shared, sides size)
{
    const ac_filter_block block = *shared;
    for (size_t channel = 0; channel < block.channels; channel++)
        for (size_t x = 0; x < block.width; x += F32_LANES)
            transform_filter((real *)block.points + channel * block.row_step + x, block.point_step,
                             block.taps + channel * 9 * block.width + x, block.width, size);
}

/* Where each pixel of a tile is. One in the padding is read from zeros, without a branch. */
typedef struct pixel_table {
    const real *at[LARGEST][LARGEST];
} pixel_table;

/* `count` is the lanes that exist. With `pixels`, the tile is whole. */
SIMD_INLINE void transform_input_vector(const ac_tile *tile, const real *pixels,
                                        const pixel_table *table, size_t c, size_t count,
                                        sides size)
{
    vreal rows[LARGEST][LARGEST], line[LARGEST], column[LARGEST];
    EACH (y, size.height) {
        const real *pixel = table ? NULL : pixels + y * tile->steps[0];
        EACH (x, size.width) {
            line[x] = table ? real_load_first(table->at[y][x] + c, count) : real_load_once(pixel);
            if (!table)
                SIMD_ADVANCE(pixel, tile->steps[1]);
            if (CAN_OVERFLOW && table)
                line[x] = times(tile->scale, line[x]);
        }
        transform_pixels(rows[y], line, size.width);
    }
    EACH (x, size.width) {
        EACH (y, size.height)
            line[y] = rows[y][x];
        transform_pixels(column, line, size.height);
        real *point = (real *)tile->points + x * tile->point_step + c;
        SIMD_FORGET(point); /* or each point has an address of its own, on the stack */
        EACH (y, size.height)
            real_store(point + y * size.width * tile->point_step, column[y]);
    }
}

SIMD_INLINE void transform_input(const ac_tile *shared, sides size)
{
    const ac_tile tile = *shared; /* a copy that no store can change */
    const real *pixels = tile.pixels;
    size_t c = 0;
    if (tile.end[0] - tile.first[0] == size.height && tile.end[1] - tile.first[1] == size.width &&
        tile.scale == 1) {
        for (; c + REAL_LANES <= tile.channels; c += REAL_LANES)
            transform_input_vector(&tile, pixels + c, NULL, c, REAL_LANES, size);
    }
    if (c == tile.channels)
        return;
    pixel_table table;
    for (int64_t y = 0; y < size.height; y++) {
        EACH (x, size.width)
            table.at[y][x] = tile.zeros;
    }
    for (int64_t y = tile.first[0]; y < tile.end[0]; y++)
        for (int64_t x = tile.first[1]; x < tile.end[1]; x++)
            table.at[y][x] =
                pixels + (y - tile.first[0]) * tile.steps[0] + (x - tile.first[1]) * tile.steps[1];
    for (; c + REAL_LANES <= tile.channels; c += REAL_LANES)
        transform_input_vector(&tile, NULL, &table, c, REAL_LANES, size);
    if (c < tile.channels)
        transform_input_vector(&tile, NULL, &table, c, tile.channels % REAL_LANES, size);
}

/* Adds to `check` what is zero, unless a sum is not finite. */
SIMD_INLINE void transform_output_vector(const ac_tile *tile, size_t c, size_t count, sides size,
                                         bool is_whole, vreal *check)
{
    vreal columns[LARGEST][LARGEST - 2], line[LARGEST], row[LARGEST - 2];
    EACH (x, size.width) {
        const real *point = (const real *)tile->points + x * tile->point_step + c;
        SIMD_FORGET(point);
        EACH (y, size.height)
            line[y] = real_load_once(point + y * size.width * tile->point_step);
        transform_sums(columns[x], line, size.height);
    }
    vreal low = real_splat(tile->low), high = real_splat(tile->high);
    vreal bias = real_load((const real *)tile->bias + c);
    EACH (y, outputs_of(size.height)) {
        if (!is_whole && y >= tile->end[0])
            break;
        EACH (x, size.width)
            line[x] = columns[x][y];
        transform_sums(row, line, size.width);
        const int pixels = is_whole ? outputs_of(size.width) : (int)tile->end[1];
        EACH (x, outputs_of(size.width)) {
            if (CAN_OVERFLOW)
                *check = add_times(*check, 0, row[x]);
            row[x] = CAN_OVERFLOW && !is_whole ? add_times(bias, 1 / tile->scale, row[x])
                                               : real_add(row[x], bias);
        }
        if (tile->residual) {
            const real *residual = (const real *)tile->residual + y * tile->residual_steps[0] + c;
            EACH (x, outputs_of(size.width))
                if (x < pixels)
                    row[x] = real_add(
                        row[x], real_load_first(residual + x * tile->residual_steps[1], count));
        }
        EACH (x, outputs_of(size.width))
            row[x] = real_clamp(row[x], low, high);
        real *dst = (real *)tile->pixels + y * tile->steps[0] + c;
        EACH (x, outputs_of(size.width))
            if (x < pixels)
                real_store_first(dst + x * tile->steps[1], row[x], count);
    }
}

SIMD_INLINE bool transform_output(const ac_tile *shared, sides size)
{
    const ac_tile tile = *shared;
    vreal check = real_splat(0);
    size_t c = 0;
    if (tile.end[0] == outputs_of(size.height) && tile.end[1] == outputs_of(size.width) &&
        tile.scale == 1) {
        for (; c + REAL_LANES <= tile.channels; c += REAL_LANES)
            transform_output_vector(&tile, c, REAL_LANES, size, true, &check);
    }
    for (; c < tile.channels; c += REAL_LANES)
        transform_output_vector(&tile, c, tile.channels - c, size, false, &check);
    return !CAN_OVERFLOW || !simd_any((vu8)check);
}

#define DEFINE_TRANSFORMS(name, height, width)                                                     \
    static void filters_##name(const ac_filter_block *block)                                       \
    {                                                                                              \
        transform_filters(block, (sides){height, width});                                          \
    }                                                                                              \
    static void input_##name(const ac_tile *tile)                                                  \
    {                                                                                              \
        transform_input(tile, (sides){height, width});                                             \
    }                                                                                              \
    static bool output_##name(const ac_tile *tile)                                                 \
    {                                                                                              \
        return transform_output(tile, (sides){height, width});                                     \
    }                                                                                              \
    const ac_transform_kernels AC_REAL(ac_winograd_##name) = {filters_##name, input_##name,        \
                                                              output_##name};

DEFINE_TRANSFORMS(small, 4, 4)
DEFINE_TRANSFORMS(strided, STRIDED, STRIDED)
#ifdef AC_SIMD_FP16
DEFINE_TRANSFORMS(large, 4, 6)
#else
DEFINE_TRANSFORMS(large, 6, 6)
#endif
