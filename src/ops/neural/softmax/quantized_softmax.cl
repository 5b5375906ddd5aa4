/* Softmax of bytes, which are unsigned once flipped. quantized_softmax.h explains the constants. */
#include "group.cl"
#include "long_division.cl"
#include "round_to_range.cl"

/* `line` is the length, dst's step, src's step and whether it is a logarithm. `range` is dst's zero
 * point, bounds and flip. */
#define SOFTMAX                                                                                    \
    LOOP(lines), BUFFER(dst), BUFFER(src), BUFFER(weights), int4 line, int flip, float2 factors,   \
        int4 range

INLINE float2 scaling_for(ulong sum, float2 factors, int logarithm)
{
    int zeros = clz(sum), octaves = 33 - zeros;
    uint top = sum << zeros >> 32;
    if (!logarithm)
        return (float2)(factors.x * ldexp(convert_float(long_quotient(1ul << 62, top)), zeros - 94),
                        0);
    for (int bit = 0; bit < 24; bit++) {
        uint high = mul_hi(top, top);
        octaves = WORD_FROM(1, (uint)octaves, high, 31);
        top = high >> 31 ? high : WORD_FROM(1, high, top * top, 31);
    }
    return (float2)(factors.x, convert_float(octaves) * factors.y);
}

/* A work-item has every step-th value from `first` on; `largest_of` and `sum_of` pool results. */
#define NORMALIZE(index, first, step, largest_of, sum_of)                                          \
    OPEN_BUFFER(int, weights);                                                                     \
    int4 at = offsets_of(&lines, index);                                                           \
    global uchar *dst = dst_buffer + dst_offset + at.s0, *src = src_buffer + src_offset + at.s1;   \
    int largest = 0;                                                                               \
    ulong sum = 0;                                                                                 \
    for (int i = first; i < line.x; i += step)                                                     \
        largest = max(largest, src[i * line.z] ^ flip);                                            \
    largest = largest_of;                                                                          \
    for (int i = first; i < line.x; i += step)                                                     \
        sum += weights[largest - (src[i * line.z] ^ flip)];                                        \
    float2 scaling = scaling_for(sum_of, factors, line.w);                                         \
    for (int i = first; i < line.x; i += step) {                                                   \
        int distance = largest - (src[i * line.z] ^ flip);                                         \
        float value = convert_float(line.w ? distance : weights[distance]);                        \
        dst[i * line.y] =                                                                          \
            round_to_range((float4)(value * scaling.x + scaling.y), range).x ^ range.w;            \
    }

kernel void softmax(GRID, SOFTMAX)
{
    GUARD_WANTED(softmax);
    GUARD_GRID();
    NORMALIZE((int)get_global_id(0), 0, 1, largest, sum)
}

DEFINE_GROUP_REDUCTION(group_max_int, int, max)
DEFINE_GROUP_REDUCTION(group_sum_long, ulong, PLUS)

GROUP_KERNEL void softmax_in_groups(SOFTMAX)
{
    GUARD_WANTED(softmax_in_groups);
    local int maxima[GROUP_SIZE];
    local ulong parts[GROUP_SIZE];
    NORMALIZE((int)get_group_id(0), get_local_id(0), GROUP_SIZE, group_max_int(maxima, largest),
              group_sum_long(parts, sum))
}
