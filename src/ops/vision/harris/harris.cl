/* From responses to a list of corners. harris.h says what a key is. */

typedef struct {
    int strongest; /* the bits of a float that is not negative, which order as it does */
    int count;     /* of keys */
} search_state;    /* followed by a bit for each pixel that is too near to a corner */

#define SEARCH BUFFER(search), BUFFER(keys)
#define OPEN_SEARCH()                                                                              \
    OPEN_BUFFER(search_state, search);                                                             \
    OPEN_BUFFER(ulong, keys)

kernel void find_maxima(GRID, SEARCH, IMAGE(strengths), float threshold, float quality)
{
    GUARD_GRID();
    OPEN_SEARCH();
    OPEN_IMAGE(strengths);
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    float own = ROW(float, strengths, y)[x];
    if (own <= fmax(threshold, quality * as_float(search->strongest)))
        return;
    for (int i = 0; i < 9; i++) {
        float other = ROW(float, strengths, y + i / 3 - 1)[x + i % 3 - 1];
        if (i > 4 ? other >= own : other > own)
            return;
    }
    keys[atomic_inc(&search->count)] = upsample(as_uint(own), (uint)(y * strengths.width + x));
}

/* Merges each two sorted runs of `length`, largest first. No two keys are equal, so a key's place
 * is its place in its own run plus the number of larger keys in the other. */
kernel void merge_runs(GRID, SEARCH, BUFFER(merged), int length)
{
    GUARD_GRID();
    OPEN_SEARCH();
    OPEN_BUFFER(ulong, merged);
    int count = search->count;
    for (int i = get_global_id(0); i < count; i += grid.x) {
        int other = min((i & -length) ^ length, count), low = other;
        for (int high = min(other + length, count); low < high;) {
            int middle = low + (high - low) / 2;
            if (keys[middle] > keys[i])
                low = middle + 1;
            else
                high = middle;
        }
        merged[(i & ~length) + low - other] = keys[i];
    }
}

INLINE long squared(int a, int b)
{
    return (long)a * a + (long)b * b;
}

static void take_bits(global uint *taken, int first, int last)
{
    for (int word = first >> 5; word <= last >> 5; word++)
        atomic_or(taken + word,
                  (word == first >> 5 ? UINT_MAX << (first & 31) : UINT_MAX) &
                      (word == last >> 5 ? UINT_MAX >> (31 - (last & 31)) : UINT_MAX));
}

static void take_disk(global uint *taken, int2 at, int height, int width, long limit)
{
    int dx = min(convert_int_sat(sqrt((float)limit) * 1.001f), width);
    for (int dy = 0; squared(0, dy) < limit && dy < height; dy++) {
        while (squared(dx, dy) >= limit)
            dx--;
        int left = max(at.x - dx, 0), right = min(at.x + dx, width - 1);
        if (at.y - dy >= 0)
            take_bits(taken, (at.y - dy) * width + left, (at.y - dy) * width + right);
        if (at.y + dy < height)
            take_bits(taken, (at.y + dy) * width + left, (at.y + dy) * width + right);
    }
}

/* One work-group takes the candidates in order, a group's worth at a time. The bits say which are
 * too near to an earlier batch's corners, and rivals within a batch are settled through masks. */
GROUP_KERNEL void list_corners(SEARCH, BUFFER(corners), BUFFER(counts), int capacity, int height,
                               int width, long distance_squared)
{
    OPEN_SEARCH();
    OPEN_BUFFER(float, corners);
    OPEN_BUFFER(int, counts);
    global uint *taken = (global uint *)(search + 1);
    local int2 places[GROUP_SIZE];
    local ulong rivals[GROUP_SIZE];
    int item = get_local_id(0), count = search->count, found = 0;
    for (int first = 0; first < count; first += GROUP_SIZE) {
        ulong key = keys[min(first + item, count - 1)];
        int pixel = (int)key;
        bool is_free = first + item < count && !(taken[pixel >> 5] >> (pixel & 31) & 1);
        int2 at = places[item] = (int2)(pixel % width, pixel / width);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

        ulong near = is_free ? 0 : 1ul << item; /* its own rival, if it is out already */
        for (int i = 0; is_free && i < item; i++)
            if (squared(places[i].x - at.x, places[i].y - at.y) < distance_squared)
                near |= 1ul << i;
        rivals[item] = near;
        barrier(CLK_LOCAL_MEM_FENCE);

        ulong kept = 0;
        for (int i = 0; i < GROUP_SIZE; i++)
            if (!(rivals[i] & (kept | 1ul << i)))
                kept |= 1ul << i;
        int place = found + popcount(kept & ((1ul << item) - 1));
        found += popcount(kept);
        if (kept >> item & 1) {
            take_disk(taken, at, height, width, distance_squared);
            if (place < capacity)
                vstore3((float3)(at.x, at.y, as_float((uint)(key >> 32))), place, corners);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    if (item == 0)
        vstore2((int2)(min(found, capacity), found), 0, counts);
}
