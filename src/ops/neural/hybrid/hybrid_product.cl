/* Rows, as hybrid_rows.cl lays them out, times weights of BITS bits.
 *
 * The depth is cut into segments: a block of the weights, or a part of one that is too long for an
 * integer sum. A panel has PANEL columns, in lines of one 32-bit word for each:
 *
 *     the biases
 *     for each segment, the scales, and under HAS_OFFSETS a line of offsets
 *     the weights, which are signed
 *
 * A word of weights is four of 8 bits, or eight of 4 bits: the first four in the low halves of its
 * bytes, and the next four in the high halves. A half becomes a byte by a shift and a mask, with 16
 * times its value. An offset has the weights' zero point zw in its low byte, and above it the sum
 * of w - zw over the segment. With the rows' zero point za,
 *
 *     sum((a - za)(w - zw)) = sum(a w) - zw sum(a) - za sum(w - zw)
 *
 * A work-item has ROWS x 4 sums, with a row in each quarter of a vector. */
#include "activation.cl"
#include "dot_product.cl"

#define PANEL 16
#define LINE (PANEL * 4)
#define STEP 16
#define STEP_BYTES (STEP * BITS / 32 * LINE)
#define SEGMENT_BYTES ((1 + HAS_OFFSETS) * LINE)
#define SPARE_BITS (8 - BITS)
#define AT(type, base, offset) (*(const global type *)((base) + (uint)(offset)))

#define EACH_ROW(statement)                                                                        \
    statement(0, s0123);                                                                           \
    if (ROWS > 1) {                                                                                \
        statement(1, s4567);                                                                       \
        statement(2, s89ab);                                                                       \
        statement(3, scdef);                                                                       \
    }

/* `sizes` is the steps of a row and of a segment, the segments, and the bytes of a panel. */
#define FACTORS BUFFER(rows), int row_stride, BUFFER(segments), BUFFER(packed), int4 sizes

typedef struct {
    const global uchar *rows, *segments, *panel; /* the last from the item's first column on */
    int4 row_numbers;
    int row_stride, segment_steps, segment_count;
} factors;

#define OPEN_FACTORS(name, column, row_numbers)                                                    \
    const factors name = {rows_buffer + rows_offset,                                               \
                          segments_buffer + segments_offset,                                       \
                          packed_buffer + packed_offset +                                          \
                              (uint)((column) / PANEL * sizes.s3 + (column) % PANEL * 4),          \
                          row_numbers,                                                             \
                          row_stride,                                                              \
                          sizes.s1,                                                                \
                          sizes.s2}

INLINE float4 scales_at(factors f, int segment)
{
    return AT(float4, f.panel, LINE + segment * SEGMENT_BYTES);
}

INLINE int4 offsets_at(factors f, int segment)
{
    return HAS_OFFSETS ? AT(int4, f.panel, 2 * LINE + segment * SEGMENT_BYTES) : 0;
}

INLINE int4 signed_byte(int4 words, int place)
{
    return as_int4(as_uint4(words) << (24 - 8 * place)) >> 24;
}

/* The weights of eight places of the depth, as two words of bytes for each column. */
#define LOAD_WEIGHTS(first, second, offset)                                                        \
    uint4 first = AT(uint4, f.panel, offset), second;                                              \
    if (BITS == 8) {                                                                               \
        second = AT(uint4, f.panel, (offset) + LINE);                                              \
    } else {                                                                                       \
        second = first & 0xf0f0f0f0u;                                                              \
        first = first << 4 & 0xf0f0f0f0u;                                                          \
    }

INLINE uint weights_at(factors f, int step)
{
    return LINE + f.segment_count * SEGMENT_BYTES + step * STEP_BYTES;
}

#if QUANTIZES

#define ADD_DOTS(r, quarter)                                                                       \
    {                                                                                              \
        uint2 words = AT(uint2, f.rows, starts.s##r + k);                                          \
        sums.quarter = add_dots(words.s1, second, add_dots(words.s0, first, sums.quarter));        \
    }

/* sum(a w) over some steps of one segment. */
INLINE int16 sum_products(factors f, int step, int end)
{
    int16 sums = 0;
    int4 starts = f.row_numbers * f.row_stride;
    uint offset = weights_at(f, step);
    KEEP_ROLLED
    for (int k = step * STEP; k < end * STEP; k += 8, offset += STEP_BYTES / 2) {
        LOAD_WEIGHTS(first, second, offset);
        EACH_ROW(ADD_DOTS);
    }
    return sums >> SPARE_BITS;
}

#define ADD_SEGMENT(r, quarter)                                                                    \
    {                                                                                              \
        int4 own = AT(int4, f.segments, (f.row_numbers.s##r * f.segment_count + segment) * 16);    \
        int4 centred = sums.quarter - signed_byte(offsets, 0) * own.s2 - (offsets >> 8) * own.s1;  \
        totals.quarter = mad(convert_float4(centred), scales * as_float(own.s0), totals.quarter);  \
    }

INLINE float16 add_segment(factors f, int segment, int16 sums, float16 totals)
{
    float4 scales = scales_at(f, segment);
    int4 offsets = offsets_at(f, segment);
    EACH_ROW(ADD_SEGMENT);
    return totals;
}

INLINE float16 add_steps(factors f, int segment, int step, int end, float16 totals)
{
    return add_segment(f, segment, sum_products(f, step, end), totals);
}

#else

#define REAL_WEIGHTS(place)                                                                        \
    convert_float4((as_int4(words << (32 - BITS - 8 * place)) >> (32 - BITS)) - zero_points) *     \
        scales
#define ADD_PRODUCTS(r, quarter)                                                                   \
    {                                                                                              \
        float4 x = AT(float4, f.rows, starts.s##r + 4 * k);                                        \
        totals.quarter =                                                                           \
            mad(x.s3, w3, mad(x.s2, w2, mad(x.s1, w1, mad(x.s0, w0, totals.quarter))));            \
    }

INLINE float16 add_steps(factors f, int segment, int step, int end, float16 totals)
{
    float4 scales = scales_at(f, segment);
    int4 zero_points = signed_byte(offsets_at(f, segment), 0);
    int4 starts = f.row_numbers * f.row_stride;
    uint offset = weights_at(f, 0);
    KEEP_ROLLED
    for (int k = step * STEP; k < end * STEP; k += 4) {
        uint4 words = AT(uint4, f.panel, offset + (uint)k / (32 / BITS) * LINE) >> (k & SPARE_BITS);
        float4 w0 = REAL_WEIGHTS(0), w1 = REAL_WEIGHTS(1), w2 = REAL_WEIGHTS(2),
               w3 = REAL_WEIGHTS(3);
        EACH_ROW(ADD_PRODUCTS);
    }
    return totals;
}

#endif

/* The steps start where `segment` does, or lie within it. */
INLINE float16 multiply(factors f, int segment, int step, int end)
{
    float16 totals = 0;
    if (IS_ONE_SEGMENT)
        return step < end ? add_steps(f, 0, step, end, totals) : totals;
    for (; step < end; step += f.segment_steps, segment++)
        totals = add_steps(f, segment, step, min(step + f.segment_steps, end), totals);
    return totals;
}

#define RESULTS IMAGE(residual), IMAGE(dst), ACTIVATION

INLINE void store_quad(factors f, image residual, image dst, ACTIVATION, int row, int column,
                       float4 totals)
{
    totals += AT(float4, f.panel, 0);
    if (residual.width) {
        float4 others;
        GATHER(float, 4, others, ROW(float, residual, row) + column, 4, dst.width - column);
        totals += others;
    }
    SCATTER(float, 4, activate(totals, activation), ROW(float, dst, row) + column, 4,
            dst.width - column);
}

#if ROWS > 1

#define STORE_ROW(r, quarter)                                                                      \
    if (row + r < dst.height)                                                                      \
    store_quad(f, residual, dst, activation, row + r, column, totals.quarter)

kernel void hybrid_tiles(GRID, FACTORS, RESULTS)
{
    GUARD_GRID();
    OPEN_IMAGE(residual);
    OPEN_IMAGE(dst);
    int column = get_global_id(0) * 4, row = get_global_id(1) * ROWS;
    OPEN_FACTORS(f, (uint)column, min(row + (int4)(0, 1, 2, 3), dst.height - 1));
    float16 totals = multiply(f, 0, 0, sizes.s0);
    EACH_ROW(STORE_ROW);
}

#else

#define QUADS (PANEL / 4)
#define SLICES (GROUP_SIZE / QUADS)

/* One row has too few columns to fill a GPU. So a work-group takes a panel, and its items take
 * slices of the depth: whole segments, or parts of the only one, whose sums then stay integers. */
GROUP_KERNEL void hybrid_row(FACTORS, RESULTS)
{
    OPEN_IMAGE(residual);
    OPEN_IMAGE(dst);
    local int4 parts[GROUP_SIZE];
    uint item = get_local_id(0), column = get_group_id(0) * PANEL + item % QUADS * 4;
    OPEN_FACTORS(f, column, (int4)0);
    int share = ((IS_ONE_SEGMENT ? sizes.s0 : sizes.s2) + SLICES - 1) / SLICES;
    int first = item / QUADS * share, unit = IS_ONE_SEGMENT ? 1 : sizes.s1;
    int step = first * unit, end = min(step + share * unit, sizes.s0);
#if QUANTIZES && IS_ONE_SEGMENT
    parts[item] = sum_products(f, step, end).s0123;
#else
    parts[item] = as_int4(multiply(f, first, step, end).s0123);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= QUADS || column >= dst.width)
        return;

    float4 totals = 0;
#if QUANTIZES && IS_ONE_SEGMENT
    int4 sums = 0;
    for (int i = item; i < GROUP_SIZE; i += QUADS)
        sums += parts[i];
    if (sizes.s0)
        totals = add_segment(f, 0, sums.s0123012301230123, 0).s0123;
#else
    for (int i = item; i < GROUP_SIZE; i += QUADS)
        totals += as_float4(parts[i]);
#endif
    store_quad(f, residual, dst, activation, 0, column, totals);
}

#endif
