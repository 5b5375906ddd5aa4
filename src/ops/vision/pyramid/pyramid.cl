#include "border.cl"

#define EXPANSION_LIMIT 511

INLINE int half_phase(int fine)
{
    return ~fine & 1;
}

/* Nearest from the centre. A half needs no 64-bit division. */
INLINE int kept_index(int position, int in, int out)
{
    return out == (in + 1) / 2 ? 2 * position + half_phase(in)
                               : (int)((2L * position + 1) * in / (2 * out));
}

INLINE int binomial(int i)
{
    return i == 2 ? 6 : i % 2 ? 4 : 1;
}

INLINE int blur_across(image src, int left, int row, int border, int border_value)
{
    if (row == OUTSIDE)
        return 16 * border_value;
    const global uchar *pixels = ROW(uchar, src, row);
    if (left >= 0 && left + 4 < src.width) {
        int4 first = convert_int4(vload4(0, pixels + left));
        return first.s0 + 4 * (first.s1 + first.s3) + 6 * first.s2 + pixels[left + 4];
    }
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        int column = border_index(border, left + i, src.width);
        sum += binomial(i) * (column == OUTSIDE ? border_value : pixels[column]);
    }
    return sum;
}

kernel void reduce(GRID, IMAGE(dst), IMAGE(src), int border, int border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(dst);
    OPEN_IMAGE(src);
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    int left = kept_index(x, src.width, dst.width) - 2;
    int top = kept_index(y, src.height, dst.height) - 2;
    for (int i = 0; i < 5; i++) {
        int row = border_index(border, top + i, src.height);
        sum += binomial(i) * blur_across(src, left, row, border, border_value);
    }
    *pixel_at(dst, x, y) = sum >> 8;
}

/* Of a U8 or an S16 image. */
INLINE int value_at(image picture, int x, int y)
{
    const global uchar *pixel = pixel_at(picture, x, y);
    return picture.pixel_stride == 1 ? *pixel : LOAD(short, pixel);
}

/* Of neighbour -1, 0 or 1 of the coarse pixel at or before a place. */
INLINE int expansion_weight(int place, int neighbour)
{
    return place & 1 ? (neighbour < 0 ? 0 : 4) : (neighbour ? 1 : 6);
}

INLINE int expand(image coarse, int place_x, int place_y)
{
    int sum = 32;
    UNROLL
    for (int i = 0; i < 9; i++) {
        int across = i % 3 - 1, down = i / 3 - 1;
        int value = value_at(coarse, clamp((place_x >> 1) + across, 0, coarse.width - 1),
                             clamp((place_y >> 1) + down, 0, coarse.height - 1));
        sum += expansion_weight(place_x, across) * expansion_weight(place_y, down) *
               clamp(value, -EXPANSION_LIMIT, EXPANSION_LIMIT);
    }
    return sum >> 6;
}

kernel void combine(GRID, IMAGE(dst), IMAGE(src), IMAGE(coarse))
{
    GUARD_GRID();
    OPEN_IMAGE(dst);
    OPEN_IMAGE(src);
    OPEN_IMAGE(coarse);
    int x = get_global_id(0), y = get_global_id(1);
    int expansion =
        coarse.width ? expand(coarse, x - half_phase(dst.width), y - half_phase(dst.height)) : 0;
    int result = value_at(src, x, y) + (src.pixel_stride == 1 ? -expansion : expansion);
    if (dst.pixel_stride == 1)
        *pixel_at(dst, x, y) = convert_uchar_sat(result);
    else
        STORE(short, convert_short_sat(result), pixel_at(dst, x, y));
}
