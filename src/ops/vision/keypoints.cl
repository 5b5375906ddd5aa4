/* Ordered compaction of a map of scores. A radix selection, a byte at a time, finds the cut that
 * fills the list. Each work-group then counts what passes in its chunk of the map, and stores that
 * after what the earlier chunks have. */
#include "group.cl"

#define MAX_CHUNKS 1024
#define RUN 16 /* the scores of a work-item in one step */
#define STEP (GROUP_SIZE * RUN)

typedef struct {
    int histograms[4][256];
    uint lowest;             /* the list takes every key above this ... */
    int ties;                /* ... and the first so many equal to it */
    int2 chunks[MAX_CHUNKS]; /* how many keys each has above the lowest, and equal to it */
} selection;

/* The keys of keypoints order as their scores do. */
#if IS_FLOAT(T)
#define KEY_OF(score) as_uint(score)
#define SCORE_OF(key) as_float(key)
#else
#define KEY_OF(score) (score)
#define SCORE_OF(key) (key)
#endif

/* Runs its body for each step of the group's chunk, with `first` as the item's first pixel. */
#define FOR_EACH_STEP(first, scores)                                                               \
    for (uint steps_ = ((uint)scores.width * scores.height + STEP - 1) / STEP,                     \
              groups_ = get_num_groups(0), each_ = (steps_ + groups_ - 1) / groups_,               \
              first = get_group_id(0) * each_ * STEP + get_local_id(0) * RUN;                      \
         each_ > 0; each_--, first += STEP)

#define MARK_LANE(run, i, lane) marks |= (uint)(run.lane > 0) << i

/* A bit for each keypoint in the run from `first` on. Most runs have none, so the few keys are read
 * again where they are needed. */
INLINE uint mark_keypoints(image scores, uint first)
{
    const global T *from = (const global T *)scores.data + first;
    int count = scores.width * scores.height - first;
    uint marks = 0;
    if (count >= RUN) {
        VECTOR(T, RUN) run = LOAD_N(T, RUN, from);
        EACH_LANE(RUN, MARK_LANE, run);
        return marks;
    }
    for (int i = 0; i < count; i++)
        marks |= (uint)(from[i] > 0) << i;
    return marks;
}

/* The pixel of the lowest bit. */
INLINE uint first_marked(uint first, uint marks)
{
    return first + 31 - clz(marks & -marks);
}

INLINE uint key_at(image scores, uint pixel)
{
    return KEY_OF(((const global T *)scores.data)[pixel]);
}

INLINE int digit_shift(int digit)
{
    return 8 * (SIZE_OF(T) - 1 - digit);
}

/* Counts a digit of the keys that match the cut in all the digits before it. */
GROUP_KERNEL void count_digits(IMAGE(scores), BUFFER(state), int digit)
{
    OPEN_IMAGE(scores);
    OPEN_BUFFER(selection, state);
    local int histogram[256];
    for (int i = get_local_id(0); i < 256; i += GROUP_SIZE)
        histogram[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int shift = digit_shift(digit);
    uint lowest = state->lowest;
    FOR_EACH_STEP (first, scores) {
        for (uint marks = mark_keypoints(scores, first); marks; marks &= marks - 1) {
            uint key = key_at(scores, first_marked(first, marks));
            if ((key ^ lowest) >> shift < 256)
                atomic_inc(&histogram[key >> shift & 255]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 256; i += GROUP_SIZE)
        if (histogram[i])
            atomic_add(&state->histograms[digit][i], histogram[i]);
}

kernel void choose_digit(GRID, IMAGE(scores), BUFFER(state), int digit, int capacity, BUFFER(count))
{
    GUARD_GRID();
    OPEN_BUFFER(selection, state);
    OPEN_BUFFER(int, count);
    int room = digit == 0 ? capacity : state->ties, found = 0, chosen = 0;
    /* llvmpipe loads once more as it leaves a loop, which at index -1 would be 16 GiB away. */
    for (int i = 0; i < 256; i++) {
        int value = i ^ 255, keys = state->histograms[digit][value];
        found += keys;
        if (!chosen && keys > room)
            chosen = value;
        else if (!chosen && value > 0)
            room -= keys;
    }
    state->lowest |= (uint)chosen << digit_shift(digit);
    state->ties = room;
    if (digit == 0)
        vstore2((int2)(min(found, capacity), found), 0, count);
}

INLINE int2 count_keys(image scores, uint first, uint marks, uint lowest)
{
    int2 counts = 0;
    for (; marks; marks &= marks - 1) {
        uint key = key_at(scores, first_marked(first, marks));
        counts += (int2)(key > lowest, key == lowest);
    }
    return counts;
}

DEFINE_GROUP_REDUCTION(group_sum_pairs, int2, PLUS)

GROUP_KERNEL void count_chunks(IMAGE(scores), BUFFER(state))
{
    OPEN_IMAGE(scores);
    OPEN_BUFFER(selection, state);
    local int2 pairs[GROUP_SIZE];
    int2 counts = 0;
    FOR_EACH_STEP (first, scores)
        counts += count_keys(scores, first, mark_keypoints(scores, first), state->lowest);
    counts = group_sum_pairs(pairs, counts);
    if (get_local_id(0) == 0)
        state->chunks[get_group_id(0)] = counts;
}

GROUP_KERNEL void store_chunks(IMAGE(scores), BUFFER(state), BUFFER(list), int origin,
                               float strength_offset)
{
    OPEN_IMAGE(scores);
    OPEN_BUFFER(const selection, state);
    OPEN_BUFFER(float, list);
    local int2 pairs[GROUP_SIZE];
    local int packed[GROUP_SIZE];
    int2 earlier = 0;
    for (int chunk = get_local_id(0); chunk < get_group_id(0); chunk += GROUP_SIZE)
        earlier += state->chunks[chunk];
    earlier = group_sum_pairs(pairs, earlier);

    uint lowest = state->lowest;
    FOR_EACH_STEP (first, scores) {
        uint marks = mark_keypoints(scores, first);
        int2 own = count_keys(scores, first, marks, lowest);
        /* A step's counts fit in 16 bits, so one scan serves both. */
        int total, before = group_scan(packed, own.s0 << 16 | own.s1, &total);
        int above = earlier.s0 + (before >> 16), ties = earlier.s1 + (before & 0xffff);
        earlier += (int2)(total >> 16, total & 0xffff);
        for (; marks; marks &= marks - 1) {
            uint pixel = first_marked(first, marks), key = key_at(scores, pixel);
            bool is_above = key > lowest, is_tie = key == lowest;
            if (is_above || (is_tie && ties < state->ties)) {
                int y = pixel / scores.width, x = pixel - y * scores.width;
                float3 row = (float3)(x + origin, y + origin, SCORE_OF(key) + strength_offset);
                vstore3(row, above + min(ties, state->ties), list);
            }
            above += is_above;
            ties += is_tie;
        }
    }
}
