/* Winograd's transform of the input, with the arithmetic of winograd_simd.h. A work-item has one
 * channel of a tile, which is all that the registers hold, and a line of the tile is a vector. SIZE
 * is 4 or 6. */
#include "tiling.cl"

#if SIZE == 4
#define TRANSFORM(type, d0, d1, d2, d3, d4, d5)                                                    \
    do {                                                                                           \
        type second = d1;                                                                          \
        d0 -= d2, d3 -= d1, d1 = d2 + d1, d2 -= second;                                            \
    } while (0)
#else
#define TRANSFORM(type, d0, d1, d2, d3, d4, d5)                                                    \
    do {                                                                                           \
        type near_even = mad(-2, d2, d4), near_odd = NEAR * mad(-2, d1, d3);                       \
        type far_even = mad(-0.5f, d2, d4), far_odd = FAR * mad(-0.5f, d1, d3);                    \
        d0 = mad(-2.5f, d2, d0 + d4), d5 += mad(-2.5f, d3, d1);                                    \
        d1 = near_even + near_odd, d2 = near_even - near_odd;                                      \
        d3 = far_even + far_odd, d4 = far_even - far_odd;                                          \
    } while (0)
#endif

#define LOAD_LANE(line, i, lane)                                                                   \
    if (i < SIZE)                                                                                  \
    line.lane = *(const global float *)(x + i < width ? pixels + offset : zero), offset += step

INLINE float8 transformed_line(uintptr_t pixels, uintptr_t zero, uint offset, uint step, uint x,
                               uint width)
{
    float8 d = 0;
    EACH_LANE(8, LOAD_LANE, d);
    TRANSFORM(float, d.s0, d.s1, d.s2, d.s3, d.s4, d.s5);
    return d;
}

#define STORE_LANE(line, i, lane)                                                                  \
    if (i < SIZE)                                                                                  \
    *(global float *)((uintptr_t)points + at) = line.lane, at += point_bytes(counts)
/* The branch also keeps Mesa from finding every address first, for which there is no room. */
#define LOAD_LINE(i)                                                                               \
    (i < SIZE && corner.y + i < src.shape.z                                                        \
         ? transformed_line((uintptr_t)src.data, (uintptr_t)zero, offset + i * strides.z,          \
                            strides.y, corner.x, src.shape.y)                                      \
         : 0)

kernel void winograd_input(GRID, TILING, TENSOR(src), BUFFER(zero))
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_BUFFER(float, zero);
    OPEN_BUFFER(uchar, points);
    int3 place = place_of(get_global_id(1), tile_size, counts);
    uint2 corner = as_uint2(place.xy - window.before);
    uint4 strides = as_uint4(src.strides);
    uint offset =
        place.z * strides.w + corner.y * strides.z + corner.x * strides.y + own_channel(counts) * 4;
    float8 d0 = LOAD_LINE(0), d1 = LOAD_LINE(1), d2 = LOAD_LINE(2), d3 = LOAD_LINE(3);
    float8 d4 = LOAD_LINE(4), d5 = LOAD_LINE(5);
    TRANSFORM(float8, d0, d1, d2, d3, d4, d5);

    uint at = own_first_point(counts, SIZE);
    EACH_LANE(8, STORE_LANE, d0);
    EACH_LANE(8, STORE_LANE, d1);
    EACH_LANE(8, STORE_LANE, d2);
    EACH_LANE(8, STORE_LANE, d3);
#if SIZE == 6
    EACH_LANE(8, STORE_LANE, d4);
    EACH_LANE(8, STORE_LANE, d5);
#endif
}
