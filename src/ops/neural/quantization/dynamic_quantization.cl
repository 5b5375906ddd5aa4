/* `reach` is how far the values go below 0 and above it. The bits of such magnitudes are ordered as
 * they are, with NaN above them all, so integer maxima find them. The loop is over dst and src. */
#include "group.cl"

DEFINE_GROUP_REDUCTION(group_max_int, int, max)

GROUP_KERNEL void find_reach(LOOP(loop), BUFFER(src), BUFFER(reach), int count, int items)
{
    OPEN_BUFFER(const uchar, src);
    OPEN_BUFFER(int, reach);
    local int parts[GROUP_SIZE];
    int below = 0, above = 0;
    for (uint i = get_global_id(0); i < count; i += items) {
        int bits = *(const global int *)(src + offsets_of(&loop, i).s1);
        below = max(below, bits ^ INT_MIN);
        above = max(above, bits);
    }
    below = group_max_int(parts, below);
    above = group_max_int(parts, above);
    if (get_local_id(0) == 0) {
        atomic_max(reach, below);
        atomic_max(reach + 1, above);
    }
}

kernel void choose_step(GRID, BUFFER(reach), BUFFER(scale), BUFFER(zero_point))
{
    GUARD_GRID();
    OPEN_BUFFER(const float, reach);
    OPEN_BUFFER(float, scale);
    OPEN_BUFFER(uchar, zero_point);
    float step = (reach[0] + reach[1]) / 255;
    *scale = step < FLT_MIN ? 1 : isfinite(step) ? step : NAN;
    *zero_point = step < FLT_MIN || !isfinite(step) ? 0 : convert_uchar_sat_rte(reach[0] / step);
}

kernel void quantize_by_step(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), BUFFER(scale),
                             BUFFER(zero_point))
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, dst);
    OPEN_BUFFER(const uchar, src);
    OPEN_BUFFER(const float, scale);
    OPEN_BUFFER(const uchar, zero_point);
    int first = get_global_id(0) * 4, count = loop.shape[0] - first;
    int4 at = loop_offsets(&loop, first, get_global_id(1)), steps = loop.strides[0];
    float4 values;
    GATHER(float, 4, values, src + at.s1, steps.s1, count);
    uchar4 bytes = 0;
    if (isfinite(*scale))
        bytes = convert_uchar4_sat(convert_int4_rte(values / *scale) + (int)*zero_point);
    SCATTER(uchar, 4, bytes, dst + at.s0, steps.s0, count);
}
