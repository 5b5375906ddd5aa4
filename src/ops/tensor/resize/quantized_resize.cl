/* A work-item makes four channels of a pixel. resize.h describes the tables. */
#include "round_to_range.cl"

/* `code` is src's flip and zero point. `range` is dst's zero point, bounds and flip. */
kernel void resize(GRID, TENSOR(src), TENSOR(dst), BUFFER(first_row), BUFFER(row_weights), int rows,
                   BUFFER(first_column), BUFFER(column_weights), int columns, float outside,
                   float ratio, int4 code, int4 range)
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_TENSOR(dst);
    OPEN_BUFFER(int, first_row);
    OPEN_BUFFER(float, row_weights);
    OPEN_BUFFER(int, first_column);
    OPEN_BUFFER(float, column_weights);
    int channel = 4 * get_global_id(0), count = dst.shape.x - channel, x = get_global_id(1);
    int n = quotient(get_global_id(2), dst.shape.z), y = get_global_id(2) - n * dst.shape.z;
    int top = first_row[y], left = first_column[x];
    bool is_outside = top == src.shape.z || left == src.shape.y;
    float4 sum = is_outside ? outside : 0;
    for (int j = 0; j < columns && !is_outside; j++) {
        float4 column = 0;
        for (int i = 0; i < rows; i++) {
            uchar4 bytes;
            GATHER(uchar, 4, bytes, tensor_at(src, n, top + i, left + j, channel), src.strides.x,
                   count);
            column += convert_float4((convert_int4(bytes) ^ code.x) - code.y) *
                      row_weights[i * dst.shape.z + y];
        }
        sum += column * column_weights[j * dst.shape.y + x];
    }
    SCATTER(uchar, 4, convert_uchar4(round_to_range(sum * ratio, range) ^ range.w),
            tensor_at(dst, n, y, x, channel), dst.strides.x, count);
}
