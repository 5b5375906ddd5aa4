/* Sums and extremes of quantised bytes. */
#include "group.cl"
#include "requantize.cl"

/* `how` is the values of an output, whether they are summed, -1 for their minimum or else 1, and
 * src's zero point. `range` is dst's zero point and bounds. */
#define REDUCTION                                                                                  \
    LOOP(kept), LOOP(reduced), BUFFER(src), BUFFER(dst), int4 how, float multiplier, int4 range

/* Takes every step-th value from `first` on. A minimum is the maximum of the negated values. */
INLINE int fold(const global uchar *src, const loop_nest *reduced, int4 how, int first, int step)
{
    int total = how.y ? 0 : how.z * ((how.z < 0 ? HIGHEST(T) : LOWEST(T)) - how.w);
    for (int i = first; i < how.x; i += step) {
        int centered = how.z * (LOAD(T, src + offsets_of(reduced, i).s0) - how.w);
        total = how.y ? total + centered : max(total, centered);
    }
    return total;
}

INLINE uchar finished(int total, float multiplier, int4 range)
{
    return requantize((int4)total, (float4)multiplier, range).x & 255;
}

kernel void reduce(GRID, REDUCTION)
{
    GUARD_WANTED(reduce);
    GUARD_GRID();
    int4 at = offsets_of(&kept, get_global_id(0));
    int total = fold(src_buffer + src_offset + at.s0, &reduced, how, 0, 1);
    dst_buffer[dst_offset + at.s1] = finished(how.z * total, multiplier, range);
}

DEFINE_GROUP_REDUCTION(group_max_int, int, max)

GROUP_KERNEL void reduce_in_groups(REDUCTION)
{
    GUARD_WANTED(reduce_in_groups);
    local int parts[GROUP_SIZE];
    int4 at = offsets_of(&kept, get_group_id(0));
    int part = fold(src_buffer + src_offset + at.s0, &reduced, how, get_local_id(0), GROUP_SIZE);
    int largest = group_max_int(parts, part), sum = group_sum_int(parts, how.y ? part : 0);
    if (get_local_id(0) == 0)
        dst_buffer[dst_offset + at.s1] = finished(how.y ? sum : how.z * largest, multiplier, range);
}
