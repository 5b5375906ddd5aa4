/* Pooling in NHWC, four channels at a time. */
#include "group.cl"
#include "window.cl"

enum { POOLING_MAX, POOLING_AVERAGE, POOLING_L2 }; /* ac_pooling_kind */

#define POOLING                                                                                    \
    TENSOR(src), TENSOR(dst), WINDOW, CONSTANT(IS_DILATED), CONSTANT(KIND), int include_padding

typedef struct {
    int channel, image;
    int2 position;
    window_taps taps;
} pooled_pixel;

INLINE pooled_pixel locate(tensor src, tensor dst, WINDOW, int quad, int x, int row)
{
    int image = quotient(row, dst.shape.z);
    int2 position = (int2)(x, row - image * dst.shape.z);
    return (pooled_pixel){4 * quad, image, position, taps_at(window, position, src.shape.yz)};
}

/* Lane by lane, because Mesa makes longer code of a choice between vectors. */
#define TAKE_LARGER(a, i, lane) a.lane = (b.lane > a.lane) | (b.lane != b.lane) ? b.lane : a.lane

INLINE float4 larger_or_nan(float4 a, float4 b)
{
    EACH_LANE(4, TAKE_LARGER, a);
    return a;
}

/* Takes every step-th tap of the pixel's window, from `start` on. */
INLINE float4 reduce_taps(tensor src, WINDOW, int kind, pooled_pixel pixel, int2 start, int2 step)
{
    window_taps taps = pixel.taps;
    float4 result = kind == POOLING_MAX ? -INFINITY : 0, values;
    int2 first = taps.first + start;
    uint2 corner = as_uint2(taps.origin) + as_uint2(first) * as_uint2(window.dilation),
          strides = as_uint2(src.strides.yz);
    uint2 steps = as_uint2(step) * as_uint2(window.dilation) * strides;
    const global uchar *channels = tensor_at(src, pixel.image, 0, 0, pixel.channel);
    uint row = corner.y * strides.y + corner.x * strides.x;
    for (int y = first.y; y < taps.end.y; y += step.y, row += steps.y) {
        uint at = row;
        for (int x = first.x; x < taps.end.x; x += step.x, at += steps.x) {
            GATHER(T, 4, values, channels + at, SIZE_OF(T), src.shape.x - pixel.channel);
            if (kind == POOLING_MAX)
                result = larger_or_nan(result, values);
            else
                result += kind == POOLING_L2 ? values * values : values;
        }
    }
    return result;
}

INLINE void finish(tensor src, tensor dst, WINDOW, int kind, int include_padding,
                   pooled_pixel pixel, float4 result)
{
    if (kind != POOLING_MAX) {
        /* Taps beyond the padding, after rounding up, never count. */
        int2 counted = include_padding
                           ? taps_within(window, src.shape.yz + window.after - pixel.taps.origin)
                           : pixel.taps.end - pixel.taps.first;
        result *= 1 / max(1.0f, (float)counted.x * counted.y);
    }
    SCATTER(T, 4, kind == POOLING_L2 ? sqrt(result) : result,
            tensor_at(dst, pixel.image, pixel.position.y, pixel.position.x, pixel.channel),
            SIZE_OF(T), dst.shape.x - pixel.channel);
}

kernel void pool(GRID, POOLING)
{
    GUARD_WANTED(pool);
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_TENSOR(dst);
    window.dilation = IS_DILATED ? window.dilation : (int2)1;
    pooled_pixel pixel =
        locate(src, dst, window, get_global_id(0), get_global_id(1), get_global_id(2));
    finish(src, dst, window, KIND, include_padding, pixel,
           reduce_taps(src, window, KIND, pixel, (int2)0, (int2)1));
}

DEFINE_GROUP_REDUCTION(group_max4, float4, larger_or_nan)
DEFINE_GROUP_REDUCTION(group_sum4, float4, PLUS)

/* A large window is shared among a work-group, in rows of 8 items. */
GROUP_KERNEL void pool_in_groups(POOLING)
{
    GUARD_WANTED(pool_in_groups);
    OPEN_TENSOR(src);
    OPEN_TENSOR(dst);
    window.dilation = IS_DILATED ? window.dilation : (int2)1;
    local float4 parts[GROUP_SIZE];
    int item = get_local_id(0);
    pooled_pixel pixel =
        locate(src, dst, window, get_group_id(0), get_group_id(1), get_group_id(2));
    float4 part = reduce_taps(src, window, KIND, pixel, (int2)(item % 8, item / 8),
                              (int2)(8, GROUP_SIZE / 8));
    float4 largest = group_max4(parts, part), sum = group_sum4(parts, part);
    if (item == 0)
        finish(src, dst, window, KIND, include_padding, pixel, KIND == POOLING_MAX ? largest : sum);
}
