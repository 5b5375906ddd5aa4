/* Convolutions that sum their taps as written. The grid is quads of channels within a group, the
 * columns, and the rows of all images. */
#include "convolution_output.cl"
#include "window.cl"

INLINE int3 own_pixel(tensor dst)
{
    int row = get_global_id(2);
    return (int3)((int)get_global_id(1), row % dst.shape.z, row / dst.shape.z);
}

/* The group of a work-item, its first channel within the group, and how many exist from there. */
INLINE int3 own_channels(int outputs)
{
    int quads = (outputs + 3) / 4, group = (int)get_global_id(0) / quads;
    int channel = 4 * ((int)get_global_id(0) - group * quads);
    return (int3)(group, channel, outputs - channel);
}

/* The products of a pixel's channels with four filters', which start at these offsets. */
INLINE float4 dot_channels(const global T *in, const global uchar *taps, int4 filters, int step,
                           int channels)
{
    float4 sums = 0;
    int c = 0;
    for (; step == SIZE_OF(T) && c + 4 <= channels; c += 4, taps += 4 * SIZE_OF(T)) {
        float4 values = LOAD_N(T, 4, in + c);
        sums += (float4)(dot(values, LOAD_N(T, 4, taps + filters.x)),
                         dot(values, LOAD_N(T, 4, taps + filters.y)),
                         dot(values, LOAD_N(T, 4, taps + filters.z)),
                         dot(values, LOAD_N(T, 4, taps + filters.w)));
    }
    for (; c < channels; c++, taps += step)
        sums += LOAD(T, in + c) * (float4)(LOAD(T, taps + filters.x), LOAD(T, taps + filters.y),
                                           LOAD(T, taps + filters.z), LOAD(T, taps + filters.w));
    return sums;
}

/* `outputs` is a group's. In a locally connected layer, each position has filters and biases of its
 * own, and `weights` has all positions' filters along its first axis. */
kernel void direct(GRID, TENSOR(src), WINDOW, DESTINATION, TENSOR(weights), int outputs,
                   int is_local)
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_DESTINATION(out);
    OPEN_TENSOR(weights);
    int3 pixel = own_pixel(dst), own = own_channels(outputs);
    int channel = own.x * outputs + own.y,
        skipped = is_local ? (pixel.y * dst.shape.y + pixel.x) * outputs : 0;
    int4 filters =
        (skipped + channel + min((int4)(0, 1, 2, 3), (int4)(own.z - 1))) * weights.strides.w;
    window_taps under = taps_at(window, pixel.xy, src.shape.yz);
    float4 sums = 0;
    for (int y = under.first.y; y < under.end.y; y++) {
        for (int x = under.first.x; x < under.end.x; x++) {
            int2 at = under.origin + (int2)(x, y) * window.dilation;
            sums += dot_channels(
                (const global T *)tensor_at(src, pixel.z, at.y, at.x, own.x * weights.shape.x),
                tensor_at(weights, 0, y, x, 0), filters, weights.strides.x, weights.shape.x);
        }
    }
    out.bias += out.has_bias ? skipped : 0;
    finish(out, pixel, channel, own.z, sums);
}

/* The input position whose tap reaches an output position, or -1. */
INLINE int source_of(int distance, int stride, int size)
{
    int position = distance / stride;
    return distance >= 0 && position * stride == distance && position < size ? position : -1;
}

/* Only the taps that reach the pixel are multiplied. `inputs` is a group's. */
kernel void deconvolve(GRID, TENSOR(src), WINDOW, DESTINATION, TENSOR(weights), int inputs)
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_DESTINATION(out);
    OPEN_TENSOR(weights);
    int3 pixel = own_pixel(dst), own = own_channels(weights.shape.x);
    int2 distance = pixel.xy + window.before;
    float4 sums = 0;
    for (int y = 0; y < window.size.y; y++) {
        int row = source_of(distance.y - y * window.dilation.y, window.stride.y, src.shape.z);
        for (int x = 0; row >= 0 && x < window.size.x; x++) {
            int column =
                source_of(distance.x - x * window.dilation.x, window.stride.x, src.shape.y);
            for (int c = own.x * inputs; column >= 0 && c < (own.x + 1) * inputs; c++)
                sums = mad((float4)LOAD(T, tensor_at(src, pixel.z, row, column, c)),
                           load_channels(tensor_at(weights, c, y, x, own.y), own.z, false), sums);
        }
    }
    finish(out, pixel, own.x * weights.shape.x + own.y, own.z, sums);
}
