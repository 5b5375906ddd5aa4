/* Winograd's transform of the sums, laid out as winograd_input.cl is. */
#include "convolution_output.cl"
#include "tiling.cl"

/* Leaves the pixels in the first SIZE - 2. */
#if SIZE == 4
#define TRANSFORM(type, m0, m1, m2, m3, m4, m5)                                                    \
    (m0 = mad(0.5f, m1 + m2, m0), m1 = mad(0.5f, m1 - m2, m3))
#else
#define TRANSFORM(type, m0, m1, m2, m3, m4, m5)                                                    \
    do {                                                                                           \
        type near_even = (m1 + m2) * (-1 / 1.5f), near_odd = (m1 - m2) * (-1 / 1.5f);              \
        type far_even = (m3 + m4) * (1 / 3.0f), far_odd = (m3 - m4) * (FAR / 3);                   \
        m0 += near_even + far_even;                                                                \
        m1 = mad(NEAR, near_odd, far_odd);                                                         \
        m2 = mad(0.5f, near_even, 2 * far_even);                                                   \
        m3 = mad(2, far_odd, mad(NEAR / 2, near_odd, m5));                                         \
    } while (0)
#endif

#define LOAD_LANE(line, i, lane)                                                                   \
    if (i < SIZE)                                                                                  \
    line.lane = *(const global float *)(points + at), at += step

INLINE float4 transformed_line(uintptr_t points, uint at, uint step)
{
    float8 m = 0;
    EACH_LANE(8, LOAD_LANE, m);
    TRANSFORM(float, m.s0, m.s1, m.s2, m.s3, m.s4, m.s5);
    return SIZE == 4 ? m.s0111 : m.lo;
}

#define LOAD_LINE(i) (i < SIZE ? transformed_line(points, at + i * SIZE * step, step) : 0)

kernel void winograd_output(GRID, TILING, DESTINATION)
{
    GUARD_GRID();
    uintptr_t points = (uintptr_t)points_buffer + points_offset;
    uint at = own_first_point(counts, SIZE), step = point_bytes(counts);
    float4 m0 = LOAD_LINE(0), m1 = LOAD_LINE(1), m2 = LOAD_LINE(2), m3 = LOAD_LINE(3);
    float4 m4 = LOAD_LINE(4), m5 = LOAD_LINE(5);
    TRANSFORM(float4, m0, m1, m2, m3, m4, m5);

    OPEN_DESTINATION(out);
    int3 pixel = place_of(get_global_id(1), tile_size, counts);
    int channel = own_channel(counts), count = min(SIZE - 2, dst.shape.y - pixel.x);
    float shift = biases_at(out, channel, 1).x;
    for (int end = min(pixel.y + SIZE - 2, dst.shape.z); pixel.y < end; pixel.y++) {
        float4 sums = m0 + shift, others;
        if (out.has_residual) {
            GATHER(float, 4, others, channels_at(residual, pixel, channel), residual.strides.y,
                   count);
            sums += others;
        }
        SCATTER(float, 4, activate(sums, activation), channels_at(dst, pixel, channel),
                dst.strides.y, count);
        m0 = m1, m1 = m2, m2 = m3;
    }
}
