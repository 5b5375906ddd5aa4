#include "stencil.cl"

typedef struct {
    int8 rows[STRIP_ROWS];
} strip_sums;

/* Values in row y under the top of the matrix count towards each row of the strip that they reach.
 * `column` holds their weights, `step` apart. */
INLINE strip_sums add_down(strip_sums sums, int8 values, int y, const global int *column, int step,
                           int height)
{
    UNROLL
    for (int row = 0; row < STRIP_ROWS; row++)
        if ((uint)(y - row) < (uint)height)
            sums.rows[row] += values * column[(y - row) * step];
    return sums;
}

#define DIVIDE_LANE(sizes, i, lane) sizes.lane = quotient(sizes.lane, scale)

kernel void custom_convolution(STENCIL, IMAGE(dst), BUFFER(weights), int height, int width,
                               CONSTANT(IS_SEPARABLE), int scale, int writes_s16)
{
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(int, weights);
    strip_sums sums = {0};
    for (int y = 0; y < strip.rows + height - 1; y++) {
        int row = row_below(strip, y - height / 2);
        int8 across = 0;
        for (int x = 0; x < width; x++) {
            int8 values = convert_int8(values_in_row(strip, x - width / 2, row));
            if (IS_SEPARABLE)
                across += values * weights[x];
            else
                sums = add_down(sums, values, y, weights + x, width, height);
        }
        if (IS_SEPARABLE)
            sums = add_down(sums, across, y, weights + width, 1, height);
    }
    for (int y = 0; y < strip.rows; y++) {
        int8 sum = sums.rows[0];
        uint8 sizes = abs(sum);
        EACH_LANE(8, DIVIDE_LANE, sizes);
        int8 result = sum < 0 ? -as_int8(sizes) : as_int8(sizes);
        if (writes_s16)
            STORE_STRIP(short, convert_short8_sat(result), dst, strip, y);
        else
            STORE_STRIP(uchar, convert_uchar8_sat(result), dst, strip, y);
        UNROLL
        for (int row = 1; row < STRIP_ROWS; row++)
            sums.rows[row - 1] = sums.rows[row];
    }
}
