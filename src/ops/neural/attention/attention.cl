/* Attention's two steps; see attention.h. Tensors are [batch, heads, rows, size]. */
#include "group.cl"
#include "index_check.cl"
#include "rotary.cl"

/* `counts` is the past keys or -1 without a past, the new keys, all keys, and the longest length
 * that is valid. */
#define PLACES BUFFER(lengths), int4 counts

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
    int length = load_uniform(lengths, batch, src_buffer, counts.z);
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

/* A work-group takes ROWS rows of a key head, which are its queries with all the heads of the
 * group, through the keys in blocks of GROUP_SIZE. Every vector has a lane for each row. For a
 * block, each work-item first scores one key, and then sums two columns of the values. */
#define ROWS 4
#define FLOATS float4
#define INTS int4
#define EACH_ROW EACH_LANE_4

#define LOCATE_ROW(unused, i, lane)                                                                \
    {                                                                                              \
        int row = min(first_row + i, rows - 1);                                                    \
        numbers.lane = quotient(row, group);                                                       \
        heads.lane = key_head * group + row - numbers.lane * group;                                \
    }
#define OFFSETS(of) (batch * of.strides.w + heads * of.strides.z + numbers * of.strides.y)

#define ADD_PRODUCTS(n, i, lane)                                                                   \
    scores.lane += dot(own, LOAD_N(T, n, (const global T *)(queries.data + query_at.lane) + at))
#define LOAD_MASK(unused, i, lane) is_set.lane = mask.data[at.lane]
#define LOAD_BIAS(type, i, lane) scores.lane += LOAD(type, bias.data + at.lane)
#define STORE_ROW(unused, i, lane)                                                                 \
    if (first_row + i < rows) {                                                                    \
        if (column < dst.shape.x)                                                                  \
            STORE(T, low.lane, (global T *)(dst.data + dst_at.lane) + column);                     \
        if (column + GROUP_SIZE < dst.shape.x)                                                     \
            STORE(T, high.lane, (global T *)(dst.data + dst_at.lane) + column + GROUP_SIZE);       \
    }

DEFINE_GROUP_REDUCTION(sums_of_rows, FLOATS, PLUS)
DEFINE_GROUP_REDUCTION(maxima_of_rows, FLOATS, fmax)

INLINE FLOATS score_key(tensor queries, INTS query_at, const global T *key)
{
    FLOATS scores = 0;
    int at = 0;
    KEEP_ROLLED
    for (; at + 4 <= queries.shape.x; at += 4) {
        float4 own = LOAD_N(T, 4, key + at);
        EACH_ROW(ADD_PRODUCTS, 4);
    }
    KEEP_ROLLED
    for (; at < queries.shape.x; at++) {
        float own = LOAD(T, key + at);
        EACH_ROW(ADD_PRODUCTS, 1);
    }
    return scores;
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
    local FLOATS shared[GROUP_SIZE];
    int item = get_local_id(0), column = get_group_id(0) * 2 * GROUP_SIZE + item;
    int first_row = get_group_id(1) * ROWS, rows = dst.shape.y * group;
    int batch = quotient(get_group_id(2), keys.shape.z);
    int key_head = get_group_id(2) - batch * keys.shape.z;
    int length = valid_length(load_uniform(lengths, batch, queries_buffer, counts.z), counts);

    INTS numbers, heads;
    EACH_ROW(LOCATE_ROW, );
    int after = (modes.z ? first_new_key(length, counts) : length - dst.shape.y) + 1;
    int window = modes.y ? modes.y : 1 << 30, lead = modes.x ? 0 : 1 << 30;
    int first = modes.y ? max(after + numbers.s0 - window, 0) : 0;
    int end = modes.x ? min(after + numbers.s3, length) : length;

    FLOATS largest = -FLT_MAX, total = 0, low = 0, high = 0;
    for (int block = first; block < end; block += GROUP_SIZE) {
        int key = min(block + item, end - 1);
        FLOATS scores = scale * score_key(queries, OFFSETS(queries),
                                          ROW_OF_HEAD(T, keys, batch, key_head, key));
        if (softcap != 0)
            scores = softcap * tanh(scores / softcap);
        if (mask.data) {
            INTS is_set, at = OFFSETS(mask) + key * mask.strides.x;
            EACH_ROW(LOAD_MASK, );
            scores = select(scores, (FLOATS)masked_score, (is_set != 0) == -modes.w);
        }
        if (bias.data) {
            INTS at = OFFSETS(bias) + key * bias.strides.x;
            EACH_ROW(LOAD_BIAS, BIAS);
        }
        INTS back = after + numbers - key; /* 1 for a query's own key */
        scores = select((FLOATS)(-INFINITY), scores,
                        (back > -lead) & (back <= window) & (INTS)(block + item < end ? -1 : 0));

        FLOATS raised = fmax(largest, maxima_of_rows(shared, scores));
        FLOATS weights = exp(scores - raised), correction = exp(largest - raised);
        largest = raised;
        total = mad(total, correction, weights);
        low *= correction;
        high *= correction;
        shared[item] = weights;
        barrier(CLK_LOCAL_MEM_FENCE);
        const global uchar *row = tensor_at(values, batch, key_head, block, 0);
        int count = column < dst.shape.x ? min(GROUP_SIZE, end - block) : 0;
        for (int i = 0; i < count; i++, row += values.strides.y) {
            low = mad(shared[i], LOAD(T, (const global T *)row + column), low);
            if (column + GROUP_SIZE < dst.shape.x)
                high = mad(shared[i], LOAD(T, (const global T *)row + column + GROUP_SIZE), high);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    total = sums_of_rows(shared, total);
    FLOATS factors = select(1 / total, (FLOATS)if_all_hidden, total == 0);
    low *= factors;
    high *= factors;
    INTS dst_at = OFFSETS(dst);
    EACH_ROW(STORE_ROW, );
}
