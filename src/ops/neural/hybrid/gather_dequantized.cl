/* A work-item takes four values of a row, which lie in one block. */
#include "index_check.cl"

/* As an unsigned value: a signed one is half the range greater. */
INLINE int integer_at(const global uchar *row, uint index, int bits, int flip)
{
    return (bits == 8 ? row[index] : row[index / 2] >> index % 2 * 4 & 15) ^ flip;
}

/* `sizes` is the row strides of the scales and of the zero points, which are 0 for a single value,
 * then the size of a block and the least index. */
kernel void gather_dequantized(GRID, BUFFER(indices), IMAGE(weights), BUFFER(scales),
                               BUFFER(zero_points), int4 sizes, int is_signed, CONSTANT(BITS),
                               IMAGE(dst), INDEX_CHECK)
{
    GUARD_GRID();
    OPEN_BUFFER(const INDEX, indices);
    OPEN_IMAGE(weights);
    OPEN_BUFFER(const uchar, scales);
    OPEN_BUFFER(const uchar, zero_points);
    OPEN_IMAGE(dst);
    int first = get_global_id(0) * 4, last = dst.width - 1;
    long index = indices[get_global_id(1)];
    if (index < sizes.s3 || index >= weights.height) {
        REPORT_INDEX(index, 0, weights.height);
        return;
    }
    int row = index < 0 ? index + weights.height : index, block = quotient(first, sizes.s2);
    int middle = 1 << (BITS - 1), flip = is_signed ? middle : 0, zero_point = middle;
    if (zero_points_buffer)
        zero_point = integer_at(zero_points + row * sizes.s1, sizes.s1 ? block : 0, BITS, flip);
    float scale = LOAD(SCALE, scales + row * sizes.s0 + (sizes.s0 ? block * SIZE_OF(SCALE) : 0));

    const global uchar *own = ROW(uchar, weights, row);
    int4 integers = (int4)(integer_at(own, first, BITS, flip),
                           integer_at(own, min(first + 1, last), BITS, flip),
                           integer_at(own, min(first + 2, last), BITS, flip),
                           integer_at(own, min(first + 3, last), BITS, flip));
    SCATTER(float, 4, convert_float4(integers - zero_point) * scale,
            ROW(float, dst, (int)get_global_id(1)) + first, 4, dst.width - first);
}
