/* What comes before and after the transforms of FFT convolution. A work-item has one channel at one
 * position of a tile. */
#include "convolution_output.cl"
#include "tiling.cl"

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
