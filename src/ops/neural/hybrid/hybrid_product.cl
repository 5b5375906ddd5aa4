/* Rows, as hybrid_rows.cl lays them out, times weights of BITS bits.
 *
 * The depth is padded to whole segments: a block of the weights, or a part of one that is too long
 * for an integer sum. A panel has PANEL columns, in lines of one 32-bit word for each:
 *
 *     the biases
 *     for each segment, the scales, and a line of offsets if there are zero points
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
#define HAS_OFFSETS (HAS_ZW || HAS_ZA)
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
#define FACTORS BUFFER(rows), BUFFER(segments), BUFFER(packed), int4 sizes

/* The offsets are those of the item's tile of rows, and of its first column. */
typedef struct {
    const global uchar *rows, *segments, *packed;
    uint rows_at, segments_at, panel_at;
    int segment_steps, segment_count;
} factors;

#define OPEN_FACTORS(name, row, column)                                                            \
    const factors name = {rows_buffer + rows_offset,                                               \
                          segments_buffer + segments_offset,                                       \
                          packed_buffer + packed_offset,                                           \
                          (row) * sizes.s0 * STEP * (QUANTIZES ? 1 : 4),                           \
                          (row) * sizes.s2 * 8,                                                    \
                          (column) / PANEL * sizes.s3 + (column) % PANEL * 4,                      \
                          sizes.s1,                                                                \
                          sizes.s2}

INLINE float4 scales_at(factors f, int segment)
{
    return AT(float4, f.packed, f.panel_at + LINE + segment * SEGMENT_BYTES);
}

INLINE int4 offsets_at(factors f, int segment)
{
    return HAS_OFFSETS ? AT(int4, f.packed, f.panel_at + 2 * LINE + segment * SEGMENT_BYTES) : 0;
}

INLINE int4 zero_points_in(int4 offsets)
{
    return as_int4(as_uint4(offsets) << 24) >> 24;
}

INLINE uint weights_at(factors f, int step)
{
    return f.panel_at + LINE + f.segment_count * SEGMENT_BYTES + step * STEP_BYTES;
}

#if QUANTIZES

#define ADD_DOTS(r, quarter)                                                                       \
    sums.quarter = add_dots(a1.s##r, w1, add_dots(a0.s##r, w0, sums.quarter))

/* sum(a w) over some steps of one segment, eight places of the depth at a time. */
INLINE int16 sum_products(factors f, int step, int end)
{
    int16 sums = 0;
    uint a = f.rows_at + step * STEP * ROWS, last = weights_at(f, end);
    KEEP_ROLLED
    for (uint w = weights_at(f, step); w < last; w += STEP_BYTES / 2, a += 8 * ROWS) {
#if BITS == 8
        uint4 w0 = AT(uint4, f.packed, w), w1 = AT(uint4, f.packed, w + LINE);
#else
        uint4 halves = AT(uint4, f.packed, w);
        uint4 w0 = halves << 4 & 0xf0f0f0f0u, w1 = halves & 0xf0f0f0f0u;
#endif
#if ROWS > 1
        uint4 a0 = AT(uint4, f.rows, a), a1 = AT(uint4, f.rows, a + 16);
#else
        uint2 words = AT(uint2, f.rows, a);
        uint4 a0 = words.s0, a1 = words.s1;
#endif
        EACH_ROW(ADD_DOTS);
    }
    return sums >> SPARE_BITS;
}

#define ADD_SEGMENT(r, quarter)                                                                    \
    {                                                                                              \
        int2 own = AT(int2, f.segments, f.segments_at + (segment * ROWS + r) * 8);                 \
        int4 centred = sums.quarter;                                                               \
        if (HAS_ZW)                                                                                \
            centred -= zero_points_in(offsets) * (own.s1 >> 8);                                    \
        if (HAS_ZA)                                                                                \
            centred -= (offsets >> 8) * (IS_A_SIGNED ? (char)own.s1 : (uchar)own.s1);              \
        float4 real = convert_float4(centred);                                                     \
        totals.quarter = IS_ONE_SEGMENT ? real * (scales * as_float(own.s0))                       \
                                        : mad(real * scales, as_float(own.s0), totals.quarter);    \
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

#define ADD_PRODUCTS(r, quarter) totals.quarter = mad(x.s##r, weights, totals.quarter)

/* One place of the depth, which is in this byte of the words, or in its low half. */
#define ADD_PLACE(place)                                                                           \
    {                                                                                              \
        int4 integers = as_int4(words << (32 - BITS - 8 * place)) >> (32 - BITS);                  \
        float4 weights = convert_float4(integers - zero_points) * scales;                          \
        float4 x = ROWS > 1 ? AT(float4, f.rows, a + 16 * place) : AT(float4, f.rows, a).s##place; \
        EACH_ROW(ADD_PRODUCTS);                                                                    \
    }

INLINE float16 add_steps(factors f, int segment, int step, int end, float16 totals)
{
    float4 scales = scales_at(f, segment);
    int4 zero_points = zero_points_in(offsets_at(f, segment));
    KEEP_ROLLED
    for (uint k = step * STEP; k < end * STEP; k += 4) {
        uint4 words =
            AT(uint4, f.packed, weights_at(f, 0) + k / (32 / BITS) * LINE) >> (k & SPARE_BITS);
        uint a = f.rows_at + k * ROWS * 4;
        ADD_PLACE(0);
        ADD_PLACE(1);
        ADD_PLACE(2);
        ADD_PLACE(3);
    }
    return totals;
}

#endif

/* From `first` up to `end`, which count steps if there is one segment, and else segments. */
INLINE float16 multiply(factors f, int first, int end)
{
    float16 totals = 0;
    if (IS_ONE_SEGMENT)
        return first < end ? add_steps(f, 0, first, end, totals) : totals;
    KEEP_ROLLED
    for (int i = first; i < end; i++)
        totals = add_steps(f, i, i * f.segment_steps, (i + 1) * f.segment_steps, totals);
    return totals;
}

#define PARTS (IS_ONE_SEGMENT ? sizes.s0 : sizes.s2)

#define RESULTS IMAGE(residual), IMAGE(dst), ACTIVATION

INLINE void store_quad(factors f, image residual, image dst, ACTIVATION, int row, int column,
                       float4 totals)
{
    totals += AT(float4, f.packed, f.panel_at);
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
    OPEN_FACTORS(f, row, (uint)column);
    float16 totals = multiply(f, 0, PARTS);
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
    OPEN_FACTORS(f, 0, column);
    int share = (PARTS + SLICES - 1) / SLICES;
    int first = item / QUADS * share, end = min(first + share, PARTS);
#if QUANTIZES && IS_ONE_SEGMENT
    parts[item] = sum_products(f, first, end).s0123;
#else
    parts[item] = as_int4(multiply(f, first, end).s0123);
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
