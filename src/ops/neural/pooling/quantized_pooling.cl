/* Pooling of bytes in NHWC, four channels at a time. */
#include "group.cl"
#include "requantize.cl"
#include "window.cl"

/* `range` is dst's zero point and bounds, and src's zero point. */
#define POOLING                                                                                    \
    TENSOR(src), TENSOR(dst), WINDOW, CONSTANT(IS_DILATED), CONSTANT(IS_MAX), BUFFER(factors),     \
        int4 range

/* Takes every step-th tap of a window from `start` on. `at` is a quad of channels, x, y and image.
 */
INLINE int4 fold_taps(tensor src, WINDOW, int is_max, int zero_point, int4 at, int2 start,
                      int2 step)
{
    window_taps taps = taps_at(window, at.yz, src.shape.yz);
    int4 result = is_max ? LOWEST(T) - zero_point : 0;
    for (int y = taps.first.y + start.y; y < taps.end.y; y += step.y) {
        for (int x = taps.first.x + start.x; x < taps.end.x; x += step.x) {
            int2 tap = taps.origin + (int2)(x, y) * window.dilation;
            VECTOR(T, 4) bytes;
            GATHER(T, 4, bytes, tensor_at(src, at.w, tap.y, tap.x, 4 * at.x), 1,
                   src.shape.x - 4 * at.x);
            int4 centered = convert_int4(bytes) - zero_point;
            result = is_max ? max(result, centered) : result + centered;
        }
    }
    return result;
}

INLINE void finish(tensor dst, const global float *factors, int4 range, int4 at, int4 centered)
{
    float multiplier = clamp(factors[at.z] * factors[dst.shape.z + at.y], 0x1p-32f, 0x1p19f);
    SCATTER(uchar, 4, convert_uchar4(requantize(centered, (float4)multiplier, range) & 255),
            tensor_at(dst, at.w, at.z, at.y, 4 * at.x), 1, dst.shape.x - 4 * at.x);
}

#define OPEN_POOLING(id)                                                                           \
    OPEN_TENSOR(src);                                                                              \
    OPEN_TENSOR(dst);                                                                              \
    OPEN_BUFFER(float, factors);                                                                   \
    window.dilation = IS_DILATED ? window.dilation : (int2)1;                                      \
    int image = quotient(id(2), dst.shape.z);                                                      \
    int4 at = (int4)((int)id(0), (int)id(1), (int)id(2) - image * dst.shape.z, image)

kernel void pool(GRID, POOLING)
{
    GUARD_WANTED(pool);
    GUARD_GRID();
    OPEN_POOLING(get_global_id);
    finish(dst, factors, range, at, fold_taps(src, window, IS_MAX, range.w, at, (int2)0, (int2)1));
}

DEFINE_GROUP_REDUCTION(group_max4, int4, max)
DEFINE_GROUP_REDUCTION(group_sum4, int4, PLUS)

/* A large window is shared among a work-group, in rows of 8 items. */
GROUP_KERNEL void pool_in_groups(POOLING)
{
    GUARD_WANTED(pool_in_groups);
    OPEN_POOLING(get_group_id);
    local int4 parts[GROUP_SIZE];
    int item = get_local_id(0);
    int4 part = fold_taps(src, window, IS_MAX, range.w, at, (int2)(item % 8, item / 8),
                          (int2)(8, GROUP_SIZE / 8));
    int4 largest = group_max4(parts, part), sum = group_sum4(parts, IS_MAX ? (int4)0 : part);
    if (item == 0)
        finish(dst, factors, range, at, IS_MAX ? largest : sum);
}
