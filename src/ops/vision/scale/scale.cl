#include "border.cl"

#define WEIGHT_BITS 8

/* A tap is the byte offsets of two neighbours, either of which may be OUTSIDE, and the second's
 * weight. There is one for each row of dst, and one for each value of a row. */
INLINE int blend_across(const global uchar *src, int row, int4 column, int border_value)
{
    int left = row == OUTSIDE || column.s0 == OUTSIDE ? border_value : src[row + column.s0];
    int right = row == OUTSIDE || column.s1 == OUTSIDE ? border_value : src[row + column.s1];
    return (left << WEIGHT_BITS) + (right - left) * column.s2;
}

kernel void bilinear(GRID, IMAGE(src), IMAGE(dst), BUFFER(taps), float border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(const int4, taps);
    int x = get_global_id(0) * 4, y = get_global_id(1), count = dst.width * dst.pixel_stride - x;
    int constant_value = convert_uchar_sat_rte(border_value);
    int4 row = taps[y];
    uchar values[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        int4 column = taps[dst.height + x + min(i, count - 1)];
        int top = blend_across(src.data, row.s0, column, constant_value);
        int bottom = blend_across(src.data, row.s1, column, constant_value);
        int sum = (top << WEIGHT_BITS) + (bottom - top) * row.s2;
        values[i] = (sum + (1 << (2 * WEIGHT_BITS - 1))) >> (2 * WEIGHT_BITS);
    }
    SCATTER(uchar, 4, vload4(0, values), ROW(uchar, dst, y) + x, 1, count);
}

typedef struct {
    int index;
    float weight;
} term; /* ac_scale_term */

/* The size of a value says whether it is U8, S16 or F32. */
INLINE float load_value(const global uchar *address, int size)
{
    return size == 1 ? *address : size == 2 ? LOAD(short, address) : LOAD(float, address);
}

/* One value of dst, summed in the same order as on the CPU. */
kernel void weighted(GRID, IMAGE(src), IMAGE(dst), BUFFER(terms), int terms_down, int terms_across,
                     int size, float border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(const term, terms);
    int byte = get_global_id(0) * size, y = get_global_id(1);
    int x = byte / dst.pixel_stride, channel_offset = byte - x * dst.pixel_stride;
    const global term *rows = terms + y * terms_down;
    const global term *columns = terms + dst.height * terms_down + x * terms_across;
    float sum = 0;
    for (int i = 0; i < terms_across; i++) {
        term column = columns[i];
        float down = 0;
        for (int j = 0; j < terms_down && column.weight != 0; j++) {
            term row = rows[j];
            float value = border_value;
            if (row.index != OUTSIDE && column.index != OUTSIDE)
                value = load_value(pixel_at(src, column.index, row.index) + channel_offset, size);
            down += row.weight != 0 ? value * row.weight : 0;
        }
        sum += down * column.weight;
    }

    global uchar *result = ROW(uchar, dst, y) + byte;
    if (size == 1)
        *result = convert_uchar_sat(floor(sum + 0.5f));
    else if (size == 2)
        STORE(short, convert_short_sat(floor(sum + 0.5f)), result);
    else
        STORE(float, sum, result);
}
