#define WEIGHT_BITS 8

/* A tap is the byte offsets of two neighbours, either of which may be OUTSIDE, and the second's
 * weight. There is one for each row of dst, and one for each value of a row. */
INLINE int tapped(const global uchar *src, int row, int column, bool has_border, int border_value)
{
    return has_border && (row | column) < 0 ? border_value : src[(uint)(row + column)];
}

INLINE int blend(int first, int second, int weight)
{
    return mad24(second - first, weight, first << WEIGHT_BITS);
}

INLINE uchar interpolate(const global uchar *src, int4 row, int4 column, bool has_border,
                         int border_value)
{
    int top = blend(tapped(src, row.s0, column.s0, has_border, border_value),
                    tapped(src, row.s0, column.s1, has_border, border_value), column.s2);
    int bottom = blend(tapped(src, row.s1, column.s0, has_border, border_value),
                       tapped(src, row.s1, column.s1, has_border, border_value), column.s2);
    return (blend(top, bottom, row.s2) + (1 << (2 * WEIGHT_BITS - 1))) >> (2 * WEIGHT_BITS);
}

kernel void bilinear(GRID, IMAGE(src), IMAGE(dst), BUFFER(taps), float border_value,
                     CONSTANT(HAS_BORDER))
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(const int4, taps);
    int x = get_global_id(0) * 4, y = get_global_id(1), count = dst.width * dst.pixel_stride - x;
    int constant_value = convert_uchar_sat_rte(border_value);
    int4 row = taps[y];
    uchar4 values = 0;
    UNROLL
    for (int i = 0; i < 4; i++) {
        int4 column = taps[(uint)(dst.height + x + min(i, count - 1))];
        values =
            (uchar4)(values.yzw, interpolate(src.data, row, column, HAS_BORDER, constant_value));
    }
    SCATTER(uchar, 4, values, ROW(uchar, dst, y) + x, 1, count);
}
