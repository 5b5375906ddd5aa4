/* A pixel of dst to a work-item. preprocess.h explains the tables. */
#include "color_pixel.cl"

#define TAP_BITS 14

typedef struct {
    int begin, end, taps, stride, firsts, weights;
} resampling;

typedef struct {
    resampling rows, columns;
    uchar values[3][1024];
} packed_tables;

INLINE int4 resample(picture src, const global int *tables, resampling rows, resampling columns,
                     int2 at, bool grey, color_matrix matrix)
{
    int left = tables[columns.firsts + at.x], top = tables[rows.firsts + at.y];
    int4 sum = 1 << (TAP_BITS - 1);
    for (int x = 0; x < columns.taps; x++) {
        int4 column = 1 << (TAP_BITS - 1);
        for (int y = 0; y < rows.taps; y++)
            column = mad24(to_rgb(load_pixel(src, left + x, top + y), src, grey, matrix),
                           (int4)tables[rows.weights + y * rows.stride + at.y], column);
        sum = mad24(column >> TAP_BITS, (int4)tables[columns.weights + x * columns.stride + at.x],
                    sum);
    }
    return sum >> TAP_BITS;
}

kernel void preprocess(GRID, PICTURE(src), TENSOR(dst), BUFFER(packed), color_matrix matrix,
                       int is_transposed, int is_bgr, int border_value, CONSTANT(SIZE))
{
    GUARD_GRID();
    OPEN_PICTURE(src);
    OPEN_TENSOR(dst);
    OPEN_BUFFER(packed_tables, packed);
    resampling rows = packed->rows, columns = packed->columns;
    int2 own = (int2)(get_global_id(0), get_global_id(1)), at = is_transposed ? own.yx : own;
    int4 pixel = border_value;
    if (at.x >= columns.begin && at.x < columns.end && at.y >= rows.begin && at.y < rows.end)
        pixel =
            resample(src, (const global int *)packed, rows, columns, at, dst.shape.x == 1, matrix);

    pixel = is_bgr ? pixel.zyxw : pixel;
    for (int channel = 0; channel < dst.shape.x; channel++, pixel = pixel.yzwx) {
        global uchar *to = tensor_at(dst, 0, own.y, own.x, channel);
        const global uchar *value = packed->values[channel] + pixel.x * SIZE;
        if (SIZE == 4)
            STORE(uint, LOAD(uint, value), to);
        else if (SIZE == 2)
            STORE(ushort, LOAD(ushort, value), to);
        else
            *to = *value;
    }
}
