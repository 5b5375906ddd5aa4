/* What the kernels of Winograd and FFT convolution share: see tiling.h. Pairs are x, then y. */
#include "window.cl"

/* `tile_size` is a tile's input and its output. `counts` is the tiles across an image, all the
 * tiles, and the channels of a group. */
#define TILING WINDOW, int4 tile_size, int4 counts, BUFFER(points)

/* A tile's first output pixel, and its image. */
INLINE int3 place_of(uint tile, int4 tile_size, int4 counts)
{
    uint row = quotient(tile, counts.x), image = quotient(row, counts.y);
    return (int3)((int2)(tile - row * counts.x, row - image * counts.y) * tile_size.zw, image);
}

/* The rest is Winograd's, whose grid is the channels of a group, the tiles and the groups. */
#define NEAR 0.70710678f
#define FAR 1.41421356f

INLINE uint own_channel(int4 counts)
{
    return (uint)get_global_id(2) * counts.w + (uint)get_global_id(0);
}

/* From one of a work-item's points to the next. */
INLINE uint point_bytes(int4 counts)
{
    return counts.z * counts.w * 4;
}

INLINE uint own_first_point(int4 counts, int size)
{
    return (uint)get_global_id(2) * size * size * point_bytes(counts) +
           ((uint)get_global_id(1) * counts.w + (uint)get_global_id(0)) * 4;
}
