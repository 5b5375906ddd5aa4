/* The transforms of Winograd and FFT convolution: see tiling.h. Pairs are x, then y. */
#include "convolution_output.cl"
#include "window.cl"

/* `tile_size` is a tile's input and its output. `counts` is the tiles across an image, all the
 * tiles, and the channels of a group. */
#define TILING WINDOW, int4 tile_size, int4 counts, BUFFER(points)

/* A tile's first output pixel, and its image. */
INLINE int3 place_of(int tile, int4 tile_size, int4 counts)
{
    int row = tile / counts.x;
    return (int3)((int2)(tile % counts.x, row % counts.y) * tile_size.zw, row / counts.y);
}

/* The same arithmetic as in winograd_simd.c, which transforms the filters. `size` is 4 or 6, and
 * values are `step` apart. */
#define NEAR 0.70710678f
#define FAR 1.41421356f

INLINE void transform_pixels(float4 *d, int step, int size)
{
    float4 d0 = d[0], d1 = d[step], d2 = d[2 * step], d3 = d[3 * step];
    if (size == 4) {
        d[0] = d0 - d2;
        d[step] = d2 + d1;
        d[2 * step] = d2 - d1;
        d[3 * step] = d3 - d1;
        return;
    }
    float4 d4 = d[4 * step], near_even = d4 - 2 * d2, near_odd = NEAR * (d3 - 2 * d1);
    float4 far_even = d4 - 0.5f * d2, far_odd = FAR * (d3 - 0.5f * d1);
    d[0] = d0 + d4 - 2.5f * d2;
    d[step] = near_even + near_odd;
    d[2 * step] = near_even - near_odd;
    d[3 * step] = far_even + far_odd;
    d[4 * step] = far_even - far_odd;
    d[5 * step] += d1 - 2.5f * d3;
}

INLINE void transform_sums(float4 *m, int step, int size)
{
    float scale = size == 4 ? 0.5f : -1 / 1.5f;
    float4 near_even = scale * (m[step] + m[2 * step]), near_odd = scale * (m[step] - m[2 * step]);
    if (size == 4) {
        m[0] += near_even;
        m[step] = m[3 * step] + near_odd;
        return;
    }
    float4 far_even = (m[3 * step] + m[4 * step]) * (1 / 3.0f),
           far_odd = (m[3 * step] - m[4 * step]) * (FAR / 3);
    m[0] += near_even + far_even;
    m[step] = NEAR * near_odd + far_odd;
    m[2 * step] = 0.5f * near_even + 2 * far_even;
    m[3 * step] = m[5 * step] + NEAR / 2 * near_odd + 2 * far_odd;
}

/* A work-item has four channels of a tile of a group. */
INLINE global float *winograd_point(global float *points, int4 counts, int size, int point)
{
    return points +
           (((get_global_id(2) * size * size + point) * counts.z + get_global_id(1)) * counts.w +
            4 * get_global_id(0));
}

INLINE void winograd_input(tensor src, global float *points, int2 origin, int n, int4 counts,
                           int size)
{
    int channel = 4 * get_global_id(0), count = counts.w - channel;
    float4 values[36];
    for (int i = 0; i < size * size; i++) {
        int2 at = origin + (int2)(i % size, i / size);
        values[i] = 0;
        if (all(at >= 0 && at < src.shape.yz))
            values[i] = load_channels(
                tensor_at(src, n, at.y, at.x, get_global_id(2) * counts.w + channel), count);
    }
    for (int y = 0; y < size; y++)
        transform_pixels(values + y * size, 1, size);
    for (int x = 0; x < size; x++)
        transform_pixels(values + x, size, size);
    for (int i = 0; i < size * size; i++)
        SCATTER(float, 4, values[i], winograd_point(points, counts, size, i), 4, count);
}

INLINE void winograd_output(destination out, global float *points, int3 place, int4 counts,
                            int size)
{
    int channel = 4 * get_global_id(0), count = counts.w - channel;
    float4 values[36];
    for (int i = 0; i < size * size; i++)
        values[i] = load_channels(winograd_point(points, counts, size, i), count);
    for (int x = 0; x < size; x++)
        transform_sums(values + x, size, size);
    for (int y = 0; y < size - 2 && place.y + y < out.dst.shape.z; y++) {
        transform_sums(values + y * size, 1, size);
        for (int x = 0; x < size - 2 && place.x + x < out.dst.shape.y; x++)
            finish(out, place + (int3)(x, y, 0), get_global_id(2) * counts.w + channel, count,
                   values[y * size + x]);
    }
}

#define DEFINE_WINOGRAD(outputs)                                                                   \
    kernel void winograd_input_##outputs(GRID, TILING, TENSOR(src))                                \
    {                                                                                              \
        GUARD_GRID();                                                                              \
        OPEN_TENSOR(src);                                                                          \
        OPEN_BUFFER(float, points);                                                                \
        int3 place = place_of(get_global_id(1), tile_size, counts);                                \
        winograd_input(src, points, place.xy - window.before, place.z, counts, outputs + 2);       \
    }                                                                                              \
    kernel void winograd_output_##outputs(GRID, TILING, DESTINATION)                               \
    {                                                                                              \
        GUARD_GRID();                                                                              \
        OPEN_DESTINATION(out);                                                                     \
        OPEN_BUFFER(float, points);                                                                \
        winograd_output(out, points, place_of(get_global_id(1), tile_size, counts), counts,        \
                        outputs + 2);                                                              \
    }

DEFINE_WINOGRAD(2)
DEFINE_WINOGRAD(4)

/* In the kernels around the FFT, a work-item has one channel at one position of a tile. */
INLINE int spectrum_index(int4 grid, int4 tile_size, int2 at)
{
    return ((get_global_id(2) * tile_size.y + at.y) * tile_size.x + at.x) * grid.x +
           get_global_id(0);
}

INLINE int2 position_in(int width)
{
    return (int2)((int)get_global_id(1) % width, (int)get_global_id(1) / width);
}

/* In the first of a point's two rows, which are `parts` times the channels long. */
INLINE int point_index(int4 tile_size, int4 counts, int2 at, int parts)
{
    int channel = get_global_id(0), group = channel / counts.w;
    int point = (group * tile_size.y + at.y) * (tile_size.x / 2 + 1) + at.x;
    return (point * counts.z + get_global_id(2)) * 2 * parts * counts.w + channel % counts.w;
}

kernel void cut_tiles(GRID, TILING, BUFFER(spectrum), TENSOR(src))
{
    GUARD_GRID();
    OPEN_BUFFER(float2, spectrum);
    OPEN_TENSOR(src);
    int3 place = place_of(get_global_id(2), tile_size, counts);
    int2 within = position_in(tile_size.x), at = place.xy * window.stride - window.before + within;
    float value = 0;
    if (all(at >= 0 && at < src.shape.yz))
        value = LOAD(float, tensor_at(src, place.z, at.y, at.x, get_global_id(0)));
    spectrum[spectrum_index(grid, tile_size, within)] = (float2)(value, 0);
}

kernel void keep_half(GRID, TILING, BUFFER(spectrum))
{
    GUARD_GRID();
    OPEN_BUFFER(float2, spectrum);
    OPEN_BUFFER(float, points);
    int2 at = position_in(tile_size.x / 2 + 1);
    float2 value = spectrum[spectrum_index(grid, tile_size, at)];
    points += point_index(tile_size, counts, at, 2);
    points[0] = value.x;
    points[counts.w] = points[2 * counts.w] = value.y;
    points[3 * counts.w] = -value.x;
}

/* Gives the conjugate of the whole spectrum, whose forward transform is the real result. */
kernel void mirror_half(GRID, TILING, BUFFER(spectrum))
{
    GUARD_GRID();
    OPEN_BUFFER(float2, spectrum);
    OPEN_BUFFER(float, points);
    int2 at = position_in(tile_size.x);
    bool is_kept = at.x <= tile_size.x / 2;
    points += point_index(tile_size, counts, is_kept ? at : (tile_size.xy - at) % tile_size.xy, 1);
    spectrum[spectrum_index(grid, tile_size, at)] =
        (float2)(points[0], is_kept ? -points[counts.w] : points[counts.w]);
}

kernel void join_tiles(GRID, TILING, BUFFER(spectrum), DESTINATION)
{
    GUARD_GRID();
    OPEN_BUFFER(float2, spectrum);
    OPEN_DESTINATION(out);
    int2 within = position_in(tile_size.z);
    int3 place = place_of(get_global_id(2), tile_size, counts) + (int3)(within, 0);
    if (all(place.xy < dst.shape.yz))
        finish(out, place, get_global_id(0), 1,
               spectrum[spectrum_index(grid, tile_size, within * window.stride)].x);
}
