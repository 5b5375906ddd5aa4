/* The last step of hybrid_convolution.h, on four channels of a pixel. Any input may be absent. */
#include "activation.cl"

INLINE int4 load_four(const global void *values, int first, int count)
{
    int4 four = 0;
    if (values)
        GATHER(int, 4, four, (const global uchar *)values + first * 4, 4, count);
    return four;
}

/* `centre` is the byte that is 0 once the sign bit of src is flipped: 128 if it is signed. */
kernel void finish_sums(GRID, IMAGE(dst), IMAGE(residual), BUFFER(packed), BUFFER(windows),
                        BUFFER(offsets), BUFFER(scales), BUFFER(bias), BUFFER(src_scale),
                        BUFFER(zero_point), int centre, int groups, ACTIVATION)
{
    GUARD_GRID();
    OPEN_IMAGE(dst);
    OPEN_IMAGE(residual);
    OPEN_BUFFER(const int, packed);
    OPEN_BUFFER(const int, windows);
    OPEN_BUFFER(const int, offsets);
    OPEN_BUFFER(const float, scales);
    OPEN_BUFFER(const float, bias);
    OPEN_BUFFER(const float, src_scale);
    OPEN_BUFFER(const uchar, zero_point);
    int c = get_global_id(0) * 4, pixel = get_global_id(1), count = dst.width - c;

    uint4 sums = as_uint4(load_four(ROW(int, dst, pixel), c, count));
    sums += as_uint4(load_four(offsets, c, count));
    int byte = *(zero_point ? zero_point : (const global uchar *)packed);
    uint own = zero_point ? (byte ^ centre) - centre : 0;
    sums -= own * as_uint4(load_four(packed, c, count));
    if (windows) {
        int4 group = min(c + (int4)(0, 1, 2, 3), (int4)(dst.width - 1)) / (dst.width / groups);
        windows += pixel * groups;
        int4 four = {windows[group.s0], windows[group.s1], windows[group.s2], windows[group.s3]};
        sums -= as_uint4(four) * as_uint4(load_four(packed, dst.width + c, count));
    }

    int4 result = as_int4(sums);
    if (scales) {
        float scale = as_float(load_uniform(src_scale, 0, packed, as_int(1.0f)));
        float4 values = convert_float4(result) * (scale * as_float4(load_four(scales, c, count)));
        values += as_float4(load_four(bias, c, count));
        if (residual.data)
            values += as_float4(load_four(ROW(int, residual, pixel), c, count));
        result = as_int4(activate(values, activation));
    }
    SCATTER(int, 4, result, pixel_at(dst, c, pixel), 4, count);
}
