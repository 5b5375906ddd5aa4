/* Attention's two steps; see attention.h. Tensors are [batch, heads, rows, size]. */
#include "group.cl"
#include "index_check.cl"
#include "rotary.cl"

/* `counts` is the past keys or -1 without a past, the new keys, all keys, and the longest length
 * that is valid. */
#define PLACES BUFFER(lengths), int4 counts

/* For load_uniform(). The start of an input's buffer may be an output's, in an arena. */
#define FIRST_WORD(name) (name##_buffer + (name##_offset & ~(ulong)3))

/* A length that is not valid counts as 0, once it has been reported. */
INLINE int valid_length(int length, int4 counts)
{
    return (uint)length <= (uint)counts.w ? length : 0;
}

INLINE int first_new_key(int length, int4 counts)
{
    return counts.x < 0 ? 0 : max(length - counts.y, 0);
}

kernel void check_lengths(GRID, PLACES, INDEX_CHECK)
{
    GUARD_WANTED(check_lengths);
    GUARD_GRID();
    OPEN_BUFFER(const int, lengths);
    int length = lengths[get_global_id(0)];
    if (length != valid_length(length, counts))
        REPORT_INDEX((long)length - 1, 2, counts.w);
}

kernel void stage_rows(GRID, TENSOR(src), TENSOR(cosines), TENSOR(sines), TENSOR(dst), int4 form,
                       PLACES, int is_query)
{
    GUARD_WANTED(stage_rows);
    GUARD_GRID();
    OPEN_HEADS(src);
    OPEN_HEADS(cosines);
    OPEN_HEADS(sines);
    OPEN_HEADS(dst);
    OPEN_BUFFER(const int, lengths);
    int pair = get_global_id(0), row = get_global_id(1);
    int batch = quotient(get_global_id(2), dst.shape.z);
    int head = get_global_id(2) - batch * dst.shape.z;
    int length = load_uniform(lengths, batch, FIRST_WORD(src), counts.z);
    if (length != valid_length(length, counts))
        return;
    int first = first_new_key(length, counts), place = first + row, spare = counts.x + row;
    rotate_pair(ROW_OF_HEAD(T, dst, batch, head, is_query ? row : place),
                ROW_OF_HEAD(T, src, batch, head, row), ROW_OF_HEAD(T, cosines, 0, 0, place),
                ROW_OF_HEAD(T, sines, 0, 0, place), form, pair);
    if (spare >= first + counts.y && spare < dst.shape.y) {
        STORE(T, 0.0f, ROW_OF_HEAD(T, dst, batch, head, spare) + 2 * pair);
        STORE(T, 0.0f, ROW_OF_HEAD(T, dst, batch, head, spare) + min(2 * pair + 1, form.w - 1));
    }
}

/* A work-group takes four rows of a key head, which are its queries with all the heads of the
 * group, through the keys in blocks of GROUP_SIZE. For a block, each work-item first scores one
 * key, with a lane for each row. It then sums four columns of the values for the four rows. A head
 * has fewer such quads than a group has items, so teams of items share out the block's keys, and
 * add up their sums at the end. */
#define ROWS 4
#define EACH_ROW EACH_LANE_4

#define LOCATE_ROW(unused, i, lane)                                                                \
    {                                                                                              \
        int row = min(first_row + i, rows - 1);                                                    \
        numbers.lane = quotient(row, group);                                                       \
        heads.lane = key_head * group + row - numbers.lane * group;                                \
    }
#define OFFSETS(of) (batch * of.strides.w + heads * of.strides.z + numbers * of.strides.y)

/* Values that go with row i are named for it, so that they stay in registers. */
#define PARTS VECTOR(float, DEPTH_STEP)
#define START_PARTS(unused, i, lane) PARTS parts##i = 0
#define START_SUMS(unused, i, lane) float4 sums##i = 0
#define QUERY(lane) ((const global T *)(queries.data + query_at.lane) + at)
#define ADD_PRODUCTS(unused, i, lane)                                                              \
    parts##i = mad(own, LOAD_N(T, DEPTH_STEP, QUERY(lane)), parts##i)
#define ADD_PRODUCT(unused, i, lane) parts##i.x = mad(own, LOAD(T, QUERY(lane)), parts##i.x)
#define JOIN_PARTS(unused, i, lane) scores.lane = dot(parts##i, (PARTS)1)
#define LOAD_MASK(unused, i, lane) is_set.lane = mask.data[at.lane]
#define LOAD_BIAS(type, i, lane) scores.lane += LOAD(type, bias.data + at.lane)
#define SCALE_SUMS(factors, i, lane) sums##i *= factors.lane
#define ADD_VALUES(weights, i, lane) sums##i = mad(own, (float4)weights.lane, sums##i)
#define STORE_ROW(unused, i, lane)                                                                 \
    store_sums(shared, sums##i, quads, teams, (global T *)(dst.data + dst_at.lane) + column,       \
               team == 0 && first_row + i < rows ? columns : 0)

/* As group.cl's reductions, whose unrolled loops would hold eight such vectors at once. */
INLINE float4 over_group(local float4 *shared, float4 value, bool takes_maximum)
{
    int item = get_local_id(0);
    KEEP_ROLLED
    for (int step = 8, count = GROUP_SIZE; step > 0; count = step, step /= 8) {
        shared[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = shared[item % step];
        KEEP_ROLLED
        for (int i = item % step + step; i < count; i += step)
            value = takes_maximum ? fmax(value, shared[i]) : value + shared[i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}

INLINE float4 score_key(tensor queries, int4 query_at, const global T *key)
{
    EACH_ROW(START_PARTS, );
    int at = 0;
    KEEP_ROLLED
    for (; at + DEPTH_STEP <= queries.shape.x; at += DEPTH_STEP) {
        PARTS own = LOAD_N(T, DEPTH_STEP, key + at);
        EACH_ROW(ADD_PRODUCTS, );
    }
    KEEP_ROLLED
    for (; at < queries.shape.x; at++) {
        float own = LOAD(T, key + at);
        EACH_ROW(ADD_PRODUCT, );
    }
    float4 scores;
    EACH_ROW(JOIN_PARTS, );
    return scores;
}

/* Every item gives its sums, and those with `columns` to store add up their quad's. */
INLINE void store_sums(local float4 *shared, float4 sums, int quads, int teams, global T *dst,
                       int columns)
{
    int item = get_local_id(0);
    shared[item] = sums;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (columns > 0) {
        for (int team = 1; team < teams; team++)
            sums += shared[item + team * quads];
        SCATTER(T, 4, sums, dst, SIZE_OF(T), columns);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* `modes` is whether it is causal, the window, whether it aligns the first query, and whether the
 * mask hides. */
GROUP_KERNEL void attend(TENSOR(queries), TENSOR(keys), TENSOR(values), TENSOR(mask), TENSOR(bias),
                         TENSOR(dst), PLACES, int4 modes, int group, float scale, float softcap,
                         float masked_score, float if_all_hidden)
{
    GUARD_WANTED(attend);
    OPEN_HEADS(queries);
    OPEN_HEADS(keys);
    OPEN_HEADS(values);
    OPEN_HEADS(mask);
    OPEN_HEADS(bias);
    OPEN_HEADS(dst);
    OPEN_BUFFER(const int, lengths);
    local float4 shared[GROUP_SIZE], largest[GROUP_SIZE], totals[GROUP_SIZE];
    int item = get_local_id(0), quads = min((dst.shape.x + 3) / 4, GROUP_SIZE);
    int teams = quotient(GROUP_SIZE, quads), team = quotient(item, quads);
    int column = 4 * (get_group_id(0) * GROUP_SIZE + item - team * quads);
    int columns = team < teams ? dst.shape.x - column : 0;
    int first_row = get_group_id(1) * ROWS, rows = dst.shape.y * group;
    int batch = quotient(get_group_id(2), keys.shape.z);
    int key_head = get_group_id(2) - batch * keys.shape.z;
    int length = valid_length(load_uniform(lengths, batch, FIRST_WORD(queries), counts.z), counts);

    int after = (modes.z ? first_new_key(length, counts) : length - dst.shape.y) + 1;

    /* What is known of the rows waits in local memory, as Mali has not the registers for it. */
    local int4 afters, query_offsets, mask_offsets, bias_offsets, dst_offsets;
    if (item == 0) {
        int4 numbers, heads;
        EACH_ROW(LOCATE_ROW, );
        afters = after + numbers; /* the places after the queries' own */
        query_offsets = OFFSETS(queries);
        mask_offsets = OFFSETS(mask);
        bias_offsets = OFFSETS(bias);
        dst_offsets = OFFSETS(dst);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int window = modes.y ? modes.y : 1 << 30, lead = modes.x ? 0 : 1 << 30;
    int first = modes.y ? max(after + (int)quotient(first_row, group) - window, 0) : 0;
    int last_number = quotient(min(first_row + ROWS, rows) - 1, group);
    int end = modes.x ? min(after + last_number, length) : length;

    largest[item] = -FLT_MAX;
    totals[item] = 0;
    EACH_ROW(START_SUMS, );
    for (int block = first; block < end; block += GROUP_SIZE) {
        int key = min(block + item, end - 1);
        float4 scores =
            scale * score_key(queries, query_offsets, ROW_OF_HEAD(T, keys, batch, key_head, key));
        if (MAY_CAP && softcap != 0)
            scores = softcap * tanh(scores / softcap);
        if (mask.data) {
            int4 is_set, at = mask_offsets + key * mask.strides.x;
            EACH_ROW(LOAD_MASK, );
            scores = select(scores, (float4)masked_score, (is_set != 0) == -modes.w);
        }
        if (bias.data) {
            int4 at = bias_offsets + key * bias.strides.x;
            EACH_ROW(LOAD_BIAS, BIAS);
        }
        int4 back = afters - key; /* 1 for a query's own key */
        scores = select((float4)(-INFINITY), scores,
                        (back > -lead) & (back <= window) & (int4)(block + item < end ? -1 : 0));

        float4 raised = fmax(largest[item], over_group(shared, scores, true));
        float4 weights = exp(scores - raised), correction = exp(largest[item] - raised);
        largest[item] = raised;
        totals[item] = mad(totals[item], correction, weights);
        EACH_ROW(SCALE_SUMS, correction);
        shared[item] = weights;
        barrier(CLK_LOCAL_MEM_FENCE);
        int count = columns > 0 ? min(GROUP_SIZE, end - block) : 0;
        KEEP_ROLLED
        for (int i = team; i < count; i += teams) {
            float4 own, of_key = shared[i];
            GATHER(T, 4, own, tensor_at(values, batch, key_head, block + i, column), SIZE_OF(T),
                   columns);
            EACH_ROW(ADD_VALUES, of_key);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float4 total = over_group(shared, totals[item], false);
    float4 factors = select(1 / total, (float4)if_all_hidden, total == 0);
    EACH_ROW(SCALE_SUMS, factors);
    int4 dst_at = dst_offsets;
    EACH_ROW(STORE_ROW, );
}
