/* Quantised convolution, and so matrix products. A work-item has 4 pixels of 4 output channels. */
#include "requantize.cl"

#define TILE 4

/* Less the zero point; 0 for a pixel in the padding. `input` is the flip and the zero point. */
INLINE int4 load_values(const global uchar *address, bool inside, int count, int2 input)
{
    uchar4 bytes = (uchar)input.s1 ^ (uchar)input.s0;
    if (inside)
        GATHER(uchar, 4, bytes, address, 1, count);
    return (convert_int4(bytes) ^ input.s0) - input.s1;
}

/* Adds one tap of a group's input channels, and returns the next tap's weights. */
INLINE const global short *add_channels(int4 *sums, const global uchar *src, const int *offsets,
                                        const global short *weights, int width, int channels,
                                        int2 input)
{
    for (int channel = 0; channel < channels; channel += 4) {
        int count = min(channels - channel, 4);
        int4 factors[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            factors[i] = i < count ? convert_int4(vload4(0, weights + i * width)) : (int4)0;
        weights += count * width;
        UNROLL
        for (int p = 0; p < TILE; p++) {
            int4 x = load_values(src + offsets[p] + channel, offsets[p] >= 0, count, input);
            sums[p] += mul24(x.s0000, factors[0]) + mul24(x.s1111, factors[1]) +
                       mul24(x.s2222, factors[2]) + mul24(x.s3333, factors[3]);
        }
    }
    return weights;
}

/* sizes: the input's height and width, and the output's.
 * strides: the input's image, line and pixel, and the output's pixel.
 * window: the kernel's height and width, and the padding at the top and the left.
 * steps: the stride and the dilation, each y and x.
 * counts: the pixels, a group's input and output channels, and whether it is depthwise.
 * range: as for requantize(), and whether to. */
kernel void quantized_product(GRID, BUFFER(src), BUFFER(biases), BUFFER(dst), int4 sizes,
                              int4 strides, int4 window, int4 steps, int4 counts, int4 range,
                              int flip, int zero_point)
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, src);
    OPEN_BUFFER(int, biases);
    OPEN_BUFFER(uchar, dst);
    int column = get_global_id(0) * 4, first = get_global_id(1) * TILE, group = get_global_id(2);
    int width = grid.z * grid.x * 4, place = group * grid.x * 4 + column,
        count = counts.s2 - column;
    const global short *weights = (const global short *)(biases + 2 * width) + place;
    int2 input = (int2)(flip, zero_point);
    src += counts.s3 ? column : group * counts.s1;

    int4 sums[TILE];
    long2 corners[TILE];
    int images[TILE];
    UNROLL
    for (int p = 0; p < TILE; p++) {
        int pixel = min(first + p, counts.s0 - 1), line = pixel / sizes.s3;
        corners[p] = (long2)(line % sizes.s2, pixel % sizes.s3) * convert_long2(steps.s01) -
                     convert_long2(window.s23);
        images[p] = line / sizes.s2 * strides.s0;
        sums[p] = 0;
    }

    for (int tap = 0; tap < window.s0 * window.s1; tap++) {
        long2 shift = (long2)(tap / window.s1, tap % window.s1) * convert_long2(steps.s23);
        int offsets[TILE];
        UNROLL
        for (int p = 0; p < TILE; p++) {
            long2 at = corners[p] + shift;
            bool inside = at.s0 >= 0 && at.s0 < sizes.s0 && at.s1 >= 0 && at.s1 < sizes.s1;
            offsets[p] =
                inside ? images[p] + (int)at.s0 * strides.s1 + (int)at.s1 * strides.s2 : -1;
        }
        if (!counts.s3) {
            weights = add_channels(sums, src, offsets, weights, width, counts.s1, input);
            continue;
        }
        int4 factors = convert_int4(vload4(0, weights + tap * width));
        UNROLL
        for (int p = 0; p < TILE; p++)
            sums[p] += mul24(load_values(src + offsets[p], offsets[p] >= 0, count, input), factors);
    }

    int4 bias = vload4(0, biases + place);
    float4 multipliers = as_float4(vload4(0, biases + width + place));
    UNROLL
    for (int p = 0; p < TILE; p++) {
        if (first + p >= counts.s0)
            break;
        global uchar *row = dst + (first + p) * strides.s3;
        int channel = group * counts.s2 + column;
        int4 total = add_wrapping(sums[p], bias);
        if (range.s3)
            SCATTER(uchar, 4, convert_uchar4(requantize(total, multipliers, range) & 255),
                    row + channel, 1, count);
        else
            SCATTER(int, 4, total, row + 4 * channel, 4, count);
    }
}
