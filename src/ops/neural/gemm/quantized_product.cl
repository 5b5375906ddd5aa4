/* Quantised convolution, and so matrix products. A work-item keeps a tile in its registers.
 *
 * The weights are 16-bit and less their zero point, in panels of [depth][PANEL]. All that the
 * input's zero point adds is in the biases, so the padding is read from a run of zero points. */
#include "requantize.cl"

#define PIXELS 4
#define COLUMNS 8           /* of a product's tile */
#define DEPTHWISE_COLUMNS 4 /* and of a depthwise one */
#define PANEL 32

/* sizes: the input's height and width, and the output's.
 * strides: the input's image, line and pixel, and the output's pixel.
 * window: the kernel's height and width, and the padding at the top and the left.
 * steps: the stride and the dilation, each y and x.
 * counts: the pixels, a group's input and output channels, and the packed columns.
 * range: as for requantize(), and whether to.
 * flip: makes the input unsigned. */
#define PRODUCT                                                                                    \
    GRID, BUFFER(src), BUFFER(biases), BUFFER(padding), BUFFER(dst), int4 sizes, int4 strides,     \
        int4 window, int4 steps, int4 counts, int4 range, int flip

#define OPEN_PRODUCT()                                                                             \
    GUARD_GRID();                                                                                  \
    OPEN_BUFFER(uchar, src);                                                                       \
    OPEN_BUFFER(int, biases);                                                                      \
    OPEN_BUFFER(uchar, padding);                                                                   \
    OPEN_BUFFER(uchar, dst)

INLINE const global short *weights_of(const global int *biases, int width, int depth, int place)
{
    return (const global short *)(biases + 2 * width) + place / PANEL * depth * PANEL +
           place % PANEL;
}

/* Four channels of a pixel, or `count` if that is fewer. */
INLINE void store_sums(global uchar *pixel, int channel, int count, int4 sums,
                       const global int *biases, int width, int4 range)
{
    int4 total = add_wrapping(sums, vload4(0, biases));
    if (range.s3)
        SCATTER(
            uchar, 4,
            convert_uchar4(requantize(total, as_float4(vload4(0, biases + width)), range) & 255),
            pixel + channel, 1, count);
    else
        SCATTER(int, 4, total, pixel + 4 * channel, 4, count);
}

#define DEFINE_STEP(name, length)                                                                  \
    INLINE void name(int8 *sums, const global uchar **a, int channel, const global short *b,       \
                     uchar flip)                                                                   \
    {                                                                                              \
        uchar values[PIXELS][length];                                                              \
        UNROLL                                                                                     \
        for (int p = 0; p < PIXELS; p++)                                                           \
            PASTE(v, store, length, )(LOAD_N(uchar, length, a[p] + channel) ^ flip, 0, values[p]); \
        UNROLL                                                                                     \
        for (int i = 0; i < length; i++) {                                                         \
            int8 weights = convert_int8(vload8(0, b + i * PANEL));                                 \
            UNROLL                                                                                 \
            for (int p = 0; p < PIXELS; p++)                                                       \
                sums[p] = mad24((int8)values[p][i], weights, sums[p]);                             \
        }                                                                                          \
    }

DEFINE_STEP(add_eight_channels, 8)
DEFINE_STEP(add_channel, 1)

kernel void quantized_product(PRODUCT)
{
    OPEN_PRODUCT();
    int column = get_global_id(0) * COLUMNS, first = get_global_id(1) * PIXELS;
    int group = get_global_id(2), place = group * grid.x * COLUMNS + column;
    int taps = window.s0 * window.s1, channels = counts.s1;

    int8 sums[PIXELS];
    long2 corners[PIXELS];
    int images[PIXELS];
    UNROLL
    for (int p = 0; p < PIXELS; p++) {
        int pixel = min(first + p, counts.s0 - 1), line = pixel / sizes.s3;
        corners[p] = (long2)(line % sizes.s2, pixel % sizes.s3) * convert_long2(steps.s01) -
                     convert_long2(window.s23);
        images[p] = line / sizes.s2 * strides.s0 + group * channels;
        sums[p] = 0;
    }

    const global short *b = weights_of(biases, counts.s3, taps * channels, place);
    for (int tap = 0; tap < taps; tap++) {
        long2 shift = (long2)(tap / window.s1, tap % window.s1) * convert_long2(steps.s23);
        const global uchar *a[PIXELS];
        UNROLL
        for (int p = 0; p < PIXELS; p++) {
            long2 at = corners[p] + shift;
            bool inside = at.s0 >= 0 && at.s0 < sizes.s0 && at.s1 >= 0 && at.s1 < sizes.s1;
            a[p] = inside ? src + (images[p] + (int)at.s0 * strides.s1 + (int)at.s1 * strides.s2)
                          : padding;
        }
        int channel = 0;
        for (; channel + 8 <= channels; channel += 8, b += 8 * PANEL)
            add_eight_channels(sums, a, channel, b, flip);
        for (; channel < channels; channel++, b += PANEL)
            add_channel(sums, a, channel, b, flip);
    }

    int count = counts.s2 - column, channel = group * counts.s2 + column;
    UNROLL
    for (int p = 0; p < PIXELS; p++) {
        if (first + p >= counts.s0)
            break;
        global uchar *pixel = dst + (first + p) * strides.s3;
        store_sums(pixel, channel, count, sums[p].lo, biases + place, counts.s3, range);
        if (count > 4)
            store_sums(pixel, channel + 4, count - 4, sums[p].hi, biases + place + 4, counts.s3,
                       range);
    }
}

/* An input line, from a work-item's first channel on. Its width is 0 in the padding. */
typedef struct {
    const global uchar *pixels, *padding;
    int width, stride, channels, flip;
} input_line;

INLINE int4 load_pixel(input_line line, long x)
{
    uchar4 bytes;
    GATHER(uchar, 4, bytes,
           x >= 0 && x < line.width ? line.pixels + (int)x * line.stride : line.padding, 1,
           line.channels);
    return convert_int4(bytes) ^ line.flip;
}

/* Neighbours share the pixels under their three taps. The stride is a constant, 1 or 2. */
INLINE void add_three_taps(int4 *sums, input_line line, long left, int stride,
                           const global short *b)
{
    int4 weights[3];
    UNROLL
    for (int tap = 0; tap < 3; tap++)
        weights[tap] = convert_int4(vload4(0, b + tap * PANEL));
    UNROLL
    for (int x = 0; x < (PIXELS - 1) * 2 + 3; x++) {
        if (x >= (PIXELS - 1) * stride + 3)
            continue;
        int4 values = load_pixel(line, left + x);
        UNROLL
        for (int p = 0; p < PIXELS; p++)
            if (x >= p * stride && x < p * stride + 3)
                sums[p] = mad24(values, weights[x - p * stride], sums[p]);
    }
}

/* A tile is of neighbours in a line. The lines are numbered through all images. */
kernel void quantized_depthwise(PRODUCT)
{
    OPEN_PRODUCT();
    int channel = get_global_id(0) * DEPTHWISE_COLUMNS, first = get_global_id(1) * PIXELS;
    int row = get_global_id(2), count = counts.s2 - channel;
    long top = (long)(row % sizes.s2) * steps.s0 - window.s2;
    long left = (long)first * steps.s1 - window.s3;
    src += row / sizes.s2 * strides.s0 + channel;

    int4 sums[PIXELS] = {0};
    const global short *b = weights_of(biases, counts.s3, window.s0 * window.s1, channel);
    for (int i = 0; i < window.s0; i++, b += window.s1 * PANEL) {
        long y = top + (long)i * steps.s2;
        bool inside = y >= 0 && y < sizes.s0;
        input_line line = {src + (inside ? (int)y * strides.s1 : 0),
                           padding,
                           inside ? sizes.s1 : 0,
                           strides.s2,
                           count,
                           flip};
        if (window.s1 == 3 && steps.s3 == 1 && steps.s1 <= 2) {
            if (steps.s1 == 1)
                add_three_taps(sums, line, left, 1, b);
            else
                add_three_taps(sums, line, left, 2, b);
            continue;
        }
        for (int tap = 0; tap < window.s1; tap++) {
            int4 weights = convert_int4(vload4(0, b + tap * PANEL));
            UNROLL
            for (int p = 0; p < PIXELS; p++)
                sums[p] = mad24(load_pixel(line, left + (long)p * steps.s1 + (long)tap * steps.s3),
                                weights, sums[p]);
        }
    }

    UNROLL
    for (int p = 0; p < PIXELS; p++)
        if (first + p < sizes.s3)
            store_sums(dst + (row * sizes.s3 + first + p) * strides.s3, channel, count, sums[p],
                       biases + channel, counts.s3, range);
}
