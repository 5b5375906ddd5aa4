#include "border.cl"
#include "group.cl"

#define DETECTION_VALUES 5

INLINE float reflected(image src, int x, int y)
{
    return *pixel_at(src, nearby_index(BORDER_REFLECT, x, src.width),
                     nearby_index(BORDER_REFLECT, y, src.height));
}

/* The angle goes from 0 up to `period`, which is half a turn or a whole. */
kernel void gradient(GRID, IMAGE(src), IMAGE(magnitude), IMAGE(angle), int padding, int linear,
                     int is_signed, float period)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(magnitude);
    OPEN_IMAGE(angle);
    int column = get_global_id(0), row = get_global_id(1), x = column - padding, y = row - padding;
    float4 around = (float4)(reflected(src, x + 1, y), reflected(src, x, y + 1),
                             reflected(src, x - 1, y), reflected(src, x, y - 1));
    around = linear ? around : sqrt(around);
    float2 rise = around.lo - around.hi;
    float square = rise.x * rise.x + rise.y * rise.y;
    float turned = atan2(rise.y, rise.x) * (period * M_1_PI_F / (1 + is_signed));
    turned += turned < 0 ? period : 0;
    bool is_zero = rise.y == 0 && (rise.x >= 0 || !is_signed);
    ROW(float, magnitude, row)[column] = sqrt(square);
    ROW(float, angle, row)[column] = is_zero || turned >= period ? 0 : turned;
}

/* A window has extent.xy blocks and window.xy pixels; the z of each is its stride. window.w is the
 * padding, and `placement` an ac_hog_placement. */
kernel void score_windows(GRID, BUFFER(candidates), BUFFER(counter), TENSOR(blocks), BUFFER(svm),
                          int4 extent, int4 window, float4 placement, float threshold)
{
    GUARD_GRID();
    OPEN_BUFFER(float, candidates);
    OPEN_BUFFER(int, counter);
    OPEN_TENSOR(blocks);
    OPEN_BUFFER(const float, svm);
    int2 place = (int2)(get_global_id(0), get_global_id(1)), first = place * extent.z;
    int count = blocks.shape.x;
    float4 sums = 0;
    for (int x = first.x; x < first.x + extent.x; x++) {
        for (int y = first.y; y < first.y + extent.y; y++, svm += count) {
            const global float *values = (const global float *)tensor_at(blocks, 0, y, x, 0);
            if (((size_t)values | (size_t)svm) % sizeof sums == 0)
                for (int i = 0; i + 4 <= count; i += 4)
                    sums = mad(LOAD_ALIGNED(float, 4, values + i), LOAD_ALIGNED(float, 4, svm + i),
                               sums);
            else
                for (int i = 0; i + 4 <= count; i += 4)
                    sums = mad(vload4(0, values + i), vload4(0, svm + i), sums);
            for (int i = count & ~3; i < count; i++)
                sums.x += values[i] * svm[i];
        }
    }
    float score = (sums.x + sums.y) + (sums.z + sums.w) + *svm;

    float2 corner = rint(convert_float2(place * window.z - window.w) * placement.s0);
    float2 end = fmin(corner + rint(convert_float2(window.xy) * placement.s0), placement.s23);
    corner = fmax(corner, placement.s1);
    if (score >= threshold && all(end > corner)) {
        global float *found = candidates + (size_t)atomic_inc(counter) * DETECTION_VALUES;
        vstore4((float4)(corner, end - corner), 0, found);
        found[4] = score;
    }
}

/* A candidate is its row, the work-item that has it, and a mark. A width of 0 means none. */
INLINE float8 stronger(float8 a, float8 b)
{
    bool first = a.s2 == 0 || b.s2 == 0 ? b.s2 == 0
                 : a.s4 != b.s4         ? a.s4 > b.s4
                 : a.s1 != b.s1         ? a.s1 < b.s1
                 : a.s0 != b.s0         ? a.s0 < b.s0
                 : a.s2 != b.s2         ? a.s2 < b.s2
                                        : a.s3 <= b.s3;
    return first ? a : b;
}

DEFINE_GROUP_REDUCTION(group_strongest, float8, stronger)

INLINE bool overlaps(float4 a, float4 b, float overlap)
{
    float2 shared = fmin(a.lo + a.hi, b.lo + b.hi) - fmax(a.lo, b.lo);
    return shared.x > 0 && shared.x * shared.y > overlap * fmin(a.s2 * a.s3, b.s2 * b.s3);
}

/* Drops what `taken` suppresses of this item's candidates, and returns the strongest of the rest.
 * `index` is where that is, and on entry where the last one was. */
INLINE float8 next_strongest(global float *candidates, int count, float8 taken, float overlap,
                             int *index)
{
    float8 best = 0;
    int item = get_local_id(0), gone = taken.s2 > 0 && taken.s5 == item ? *index : -1;
    for (int i = item; i < count; i += GROUP_SIZE) {
        global float *row = candidates + (size_t)i * DETECTION_VALUES;
        float8 candidate = (float8)(vload4(0, row), row[4], item, 1, 0);
        if (i == gone || (overlap < 1 && taken.s2 > 0 && overlaps(taken.lo, candidate.lo, overlap)))
            row[2] = candidate.s2 = 0;
        best.s6 = 0;
        best = stronger(best, candidate);
        *index = best.s6 > 0 ? i : *index;
    }
    return best;
}

/* One work-group takes the strongest candidate again and again. */
GROUP_KERNEL void list_detections(BUFFER(candidates), BUFFER(counter), IMAGE(detections),
                                  BUFFER(counts), float overlap)
{
    OPEN_BUFFER(float, candidates);
    OPEN_BUFFER(const int, counter);
    OPEN_IMAGE(detections);
    OPEN_BUFFER(int, counts);
    local float8 shared[GROUP_SIZE];
    int item = get_local_id(0), count = *counter, found = 0, index = -1;
    int most = overlap < 1 ? count : min(count, detections.height);
    float8 taken = 0;
    do {
        taken = group_strongest(shared, next_strongest(candidates, count, taken, overlap, &index));
        if (item == 0 && taken.s2 > 0 && found < detections.height) {
            vstore4(taken.lo, 0, ROW(float, detections, found));
            ROW(float, detections, found)[4] = taken.s4;
        }
        found += taken.s2 != 0;
    } while (taken.s2 > 0 && found < most);

    int stored = min(found, detections.height);
    for (int row = stored + item; row < detections.height; row += GROUP_SIZE)
        for (int i = 0; i < DETECTION_VALUES; i++)
            ROW(float, detections, row)[i] = 0;
    if (item == 0)
        vstore2((int2)(stored, overlap < 1 ? found : count), 0, counts);
}
