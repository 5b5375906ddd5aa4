#include "stencil.cl"

/* Values in row y under the top of the matrix count towards each row of the strip that they reach.
 * `column` holds their weights, `step` apart. */
INLINE void add_down(int8 *sums, int8 values, int y, const global int *column, int step, int height)
{
    UNROLL
    for (int row = 0; row < STRIP_ROWS; row++)
        if ((uint)(y - row) < (uint)height)
            sums[row] += values * column[(y - row) * step];
}

kernel void custom_convolution(STENCIL, IMAGE(dst), BUFFER(weights), int height, int width,
                               int is_separable, int scale, int writes_s16)
{
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(int, weights);
    int8 sums[STRIP_ROWS] = {0};
    for (int y = 0; y < strip.rows + height - 1; y++) {
        int8 across = 0;
        for (int x = 0; x < width; x++) {
            int8 values = convert_int8(neighbours(strip, x - width / 2, y - height / 2));
            if (is_separable)
                across += values * weights[x];
            else
                add_down(sums, values, y, weights + x, width, height);
        }
        if (is_separable)
            add_down(sums, across, y, weights + width, 1, height);
    }
    UNROLL
    for (int y = 0; y < STRIP_ROWS; y++) {
        int8 result = sums[y] / scale;
        if (y < strip.rows && writes_s16)
            STORE_STRIP(short, convert_short8_sat(result), dst, strip, y);
        else if (y < strip.rows)
            STORE_STRIP(uchar, convert_uchar8_sat(result), dst, strip, y);
    }
}
