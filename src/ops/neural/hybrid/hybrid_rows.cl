/* Lays out the rows of src for hybrid_product.cl: with zeros up to a whole segment, and in
 * tiles of ROWS rows. A tile's rows are interleaved, so that one load gets a unit of each: a float,
 * or a word of four bytes.
 *
 * Quantised rows are bytes, signed under IS_A_SIGNED. Each segment of the depth of each row also
 * gets a `row_segment`, with the arithmetic of ac_row_quantization.
 *
 * A `reach` is how far values go below 0 and above it. The bits of such magnitudes are ordered as
 * they are, with NaN above them all, so integer maxima find them. */
#include "group.cl"

/* The bits of the scale; and the zero point in a low byte, with the sum of the bytes above it. */
typedef int2 row_segment;

DEFINE_GROUP_REDUCTION(group_max_int, int, max)

/* The place of a row's first unit. Its others follow at steps of ROWS. */
INLINE int first_unit(int row, int units)
{
    return (row & -ROWS) * units + (row & (ROWS - 1));
}

/* Zero beyond the row's end. */
INLINE float load_value(image src, int row, int k)
{
    return as_float(ROW(int, src, row)[min(k, src.width - 1)] & -(k < src.width));
}

INLINE float4 load_quad(image src, int row, int k)
{
    return (float4)(load_value(src, row, k), load_value(src, row, k + 1),
                    load_value(src, row, k + 2), load_value(src, row, k + 3));
}

kernel void lay_out_floats(GRID, IMAGE(src), BUFFER(rows))
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_BUFFER(float, rows);
    int k = get_global_id(0), row = get_global_id(1);
    rows[first_unit(row, grid.x) + k * ROWS] = load_value(src, row, k);
}

INLINE int largest(int4 lanes)
{
    return max(max(lanes.s0, lanes.s1), max(lanes.s2, lanes.s3));
}

/* Takes in every quad that is `step` values on from the last, from `k` up to `end`. */
INLINE int2 extend(int2 reach, image src, int row, int k, int end, int step)
{
    for (; k < end; k += step) {
        int4 bits = as_int4(load_quad(src, row, k));
        reach = max(reach, (int2)(largest(bits ^ INT_MIN), largest(bits)));
    }
    return reach;
}

INLINE int2 group_reach(local int *parts, int2 reach)
{
    int below = group_max_int(parts, reach.s0);
    return (int2)(below, group_max_int(parts, reach.s1));
}

/* Each of `count` groups leaves the reach of its share of the rows. */
GROUP_KERNEL void find_reaches(IMAGE(src), BUFFER(reaches), int count)
{
    OPEN_IMAGE(src);
    OPEN_BUFFER(int2, reaches);
    local int parts[GROUP_SIZE];
    int2 reach = 0;
    for (int row = get_group_id(0); row < src.height; row += count)
        reach = extend(reach, src, row, 4 * get_local_id(0), src.width, 4 * GROUP_SIZE);
    reach = group_reach(parts, reach);
    if (get_local_id(0) == 0)
        reaches[get_group_id(0)] = reach;
}

typedef struct {
    float scale, inverse;
    int zero_point; /* of unsigned bytes */
} quantizer;

INLINE quantizer quantizer_of(bool is_symmetric, int2 reach)
{
    float below = as_float(reach.s0), most = as_float(max(reach.s0, reach.s1));
    float scale = is_symmetric ? most / 127 : (below + as_float(reach.s1)) / 255;
    bool is_usable = scale >= FLT_MIN && scale <= FLT_MAX;
    quantizer by = {is_usable ? scale : scale < FLT_MIN ? 1 : NAN, 0, is_symmetric ? 128 : 0};
    if (is_usable)
        by.inverse = is_symmetric ? 127 / most : 1 / scale;
    if (is_usable && !is_symmetric)
        by.zero_point = convert_uchar_sat_rte(below / scale);
    return by;
}

#define BYTE_OFFSET (IS_A_SIGNED ? 128 : 0)

/* Walks as extend() does, and returns the sum of the bytes that it stores. */
INLINE int quantize(bool divides, quantizer by, image src, int row, global uint *words, int k,
                    int end, int step)
{
    int sum = 0;
    for (; k < end; k += step) {
        float4 x = load_quad(src, row, k);
        x = divides ? x / by.scale : x * by.inverse;
        int4 bytes = convert_int4(fmin(fmax(rint(x) + by.zero_point, 0.0f), 255.0f)) - BYTE_OFFSET;
        bytes &= (k + (int4)(0, 1, 2, 3)) < src.width;
        words[k / 4 * ROWS] = as_uint(convert_uchar4(bytes & 255));
        sum += bytes.s0 + bytes.s1 + bytes.s2 + bytes.s3;
    }
    return sum;
}

INLINE row_segment segment_of(quantizer by, int sum)
{
    return (row_segment)(as_int(by.scale), sum * 256 + ((by.zero_point - BYTE_OFFSET) & 255));
}

/* `sizes` is the padded depth, the depth of a segment, the segments of a row, and the depth that
 * shares a scale. In this kernel, a work-item takes a short block, which is one segment. */
kernel void quantize_blocks(GRID, IMAGE(src), BUFFER(rows), BUFFER(segments), int4 sizes)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_BUFFER(uint, rows);
    OPEN_BUFFER(row_segment, segments);
    int block = get_global_id(0), row = get_global_id(1);
    int first = block * sizes.s1, end = first + sizes.s1;
    quantizer by = quantizer_of(true, extend(0, src, row, first, end, 4));
    int sum = quantize(false, by, src, row, rows + first_unit(row, sizes.s0 / 4), first, end, 4);
    segments[first_unit(row, sizes.s2) + block * ROWS] = segment_of(by, sum);
}

/* A work-group takes the values that share a scale, or with `reach_count` results of find_reaches,
 * a row. Only weights with zero points need the sums, which cost three barriers a segment. */
GROUP_KERNEL void quantize_spans(IMAGE(src), BUFFER(rows), BUFFER(segments), int4 sizes,
                                 BUFFER(reaches), int reach_count, int needs_sums, int is_symmetric,
                                 int divides)
{
    OPEN_IMAGE(src);
    OPEN_BUFFER(uint, rows);
    OPEN_BUFFER(row_segment, segments);
    OPEN_BUFFER(const int2, reaches);
    local int parts[GROUP_SIZE];
    int item = get_local_id(0), row = get_group_id(1);
    int first = get_group_id(0) * sizes.s3, end = min(first + sizes.s3, sizes.s0);
    int2 reach = 0;
    for (int i = item; i < reach_count; i += GROUP_SIZE)
        reach = max(reach, reaches[i]);
    reach = extend(reach, src, row, first + 4 * item, reach_count ? 0 : end, 4 * GROUP_SIZE);
    quantizer by = quantizer_of(is_symmetric, group_reach(parts, reach));

    rows += first_unit(row, sizes.s0 / 4);
    segments += first_unit(row, sizes.s2) + quotient(first, sizes.s1) * ROWS;
    int piece = needs_sums ? sizes.s1 : sizes.s3;
    for (int i = item; !needs_sums && i * sizes.s1 < end - first; i += GROUP_SIZE)
        segments[i * ROWS] = segment_of(by, 0);
    for (int k = first; k < end; k += piece) {
        int sum = quantize(divides, by, src, row, rows, k + 4 * item, min(k + piece, end),
                           4 * GROUP_SIZE);
        if (!needs_sums)
            break;
        sum = group_sum_int(parts, sum);
        if (item == 0)
            *segments = segment_of(by, sum);
        segments += ROWS;
    }
}
