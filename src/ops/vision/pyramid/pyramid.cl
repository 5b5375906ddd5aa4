#include "border.cl"

#define EXPANSION_LIMIT 511

INLINE int half_phase(int fine)
{
    return ~fine & 1;
}

/* Nearest from the centre: (2 position + 1) in / (2 out), without a division of 64 bits. */
INLINE int kept_index(int position, int in, int out)
{
    if (out == (in + 1) / 2)
        return 2 * position + half_phase(in);
    int index = convert_int_sat((position + 0.5f) * in / out * (1 - 0x1p-20f));
    for (long rest = (2L * position + 1) * in - 2L * out * index; rest >= 2L * out;
         rest -= 2L * out)
        index++;
    return index;
}

INLINE int binomial(int i)
{
    return i == 2 ? 6 : i % 2 ? 4 : 1;
}

INLINE int pixel_or_border(image src, int x, int row, int border, int border_value)
{
    int column = nearby_index(border, x, src.width);
    return row == OUTSIDE || column == OUTSIDE ? border_value : ROW(uchar, src, row)[column];
}

/* Twelve bytes at any address, from the four aligned words around them. */
INLINE uint3 load_twelve(const global uchar *address)
{
    uint excess = (size_t)address & 3;
    uint4 words = LOAD_N(uint, 4, address - excess);
    return words.xyz >> 8 * excess | words.yzw << 8 << (24 - 8 * excess);
}

/* Four pixels of a level of half the size. The sums down eleven columns lie two to a word: those of
 * columns 0 and 2 in even.x, of 1 and 3 in odd.x, and so on. */
kernel void halve(GRID, IMAGE(dst), IMAGE(src), int border, int border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(dst);
    OPEN_IMAGE(src);
    int x = 4 * get_global_id(0), y = get_global_id(1);
    int left = 2 * x + half_phase(src.width) - 2, top = 2 * y + half_phase(src.height) - 2;
    uint3 even = 0, odd = 0;
    for (int i = 0; i < 5; i++) {
        int row = nearby_index(border, top + i, src.height);
        uint3 bytes = 0;
        if (row != OUTSIDE && left >= 3 && left + 16 <= src.width) {
            bytes = load_twelve(src.data + (uint)(row * src.row_stride + left));
        } else {
            for (int column = left + 10; column >= left; column--) {
                uint pixel = pixel_or_border(src, column, row, border, border_value);
                bytes = WORD_FROM(3, bytes, (uint3)(pixel << 24, bytes.xy), 24);
            }
        }
        even += binomial(i) * (bytes & 0x00ff00ff);
        odd += binomial(i) * (bytes >> 8 & 0x00ff00ff);
    }
    uint2 middles = WORD_FROM(2, even.yz, even.xy, 16), rights = WORD_FROM(2, odd.yz, odd.xy, 16);
    uint2 sums = even.xy + even.yz + 4 * (odd.xy + rights) + 6 * middles;
    SCATTER(uchar, 4, as_uchar8(sums).odd, ROW(uchar, dst, y) + x, 1, dst.width - x);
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
        int row = nearby_index(border, top + i, src.height);
        for (int j = 0; j < 5; j++)
            sum += binomial(i) * binomial(j) *
                   pixel_or_border(src, left + j, row, border, border_value);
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
