/* Regions of interest in NHWC, four channels of a bin at a time. Pairs are x, then y. */
#include "index_check.cl"

#define FARTHEST 65536.0f /* AC_ROI_FARTHEST */

typedef struct {
    int image, channel;
    float2 position, bins;
} bin;

INLINE float4 pixel(tensor src, bin at, int y, int x)
{
    float4 values;
    GATHER(float, 4, values, tensor_at(src, at.image, y, x, at.channel), 4,
           src.shape.x - at.channel);
    return values;
}

/* a - quotient * b, where the quotient is nearly right, as fma() gives it on the devices that have
 * it. Halves of 12 bits have exact products, and each difference cancels enough to be exact. */
INLINE float2 remainder_of(float2 a, float2 b, float2 quotient)
{
    float2 q_high = as_float2(as_int2(quotient) & -4096), q_low = quotient - q_high;
    float2 b_high = as_float2(as_int2(b) & -4096), b_low = b - b_high;
    return a - q_high * b_high - q_high * b_low - q_low * b_high - q_low * b_low;
}

/* A device's division may be some ulps off, which would move the edges of bins. */
INLINE float2 exact_quotient(float2 a, float2 b)
{
    float2 rough = a / b;
    return rough + remainder_of(a, b, rough) / b;
}

INLINE float4 align(tensor src, bin at, float2 start, float2 length, int largest, int ratio)
{
    float2 size = exact_quotient(length, at.bins), pixels = convert_float2(src.shape.yz);
    float2 samples = ratio ? (float2)(ratio) : fmax(ceil(size), (float2)0);
    float4 result = largest && samples.x * samples.y > 0 ? -INFINITY : 0;
    for (int i = 0; i < (int)samples.y; i++) {
        for (int j = 0; j < (int)samples.x; j++) {
            float2 point = start + at.position * size +
                           exact_quotient(((float2)(j, i) + 0.5f) * size, samples);
            int misses_row = point.y < -1 || point.y > pixels.y;
            if (misses_row || point.x < -1 || point.x > pixels.x) {
                result = largest ? fmax(result, (float4)0) : result;
                if (misses_row)
                    break;
                continue;
            }
            point = clamp(point, (float2)0, pixels - 1);
            int2 low = convert_int2(point), high = min(low + 1, src.shape.yz - 1);
            float2 after = point - convert_float2(low), before = 1 - after;
            float4 a = before.y * before.x * pixel(src, at, low.y, low.x);
            float4 b = before.y * after.x * pixel(src, at, low.y, high.x);
            float4 c = after.y * before.x * pixel(src, at, high.y, low.x);
            float4 d = after.y * after.x * pixel(src, at, high.y, high.x);
            result =
                largest ? fmax(result, fmax(fmax(a, b), fmax(c, d))) : result + (a + b + c + d);
        }
    }
    return largest ? result : result / fmax(samples.x * samples.y, 1.0f);
}

INLINE float4 pool(tensor src, bin at, float4 corners)
{
    float2 size = exact_quotient(fmax(corners.zw - corners.xy + 1, (float2)1), at.bins);
    int2 first = max(convert_int2(corners.xy + floor(at.position * size)), (int2)0);
    int2 end = min(convert_int2(corners.xy + ceil((at.position + 1) * size)), src.shape.yz);
    float4 result = first.x < end.x && first.y < end.y ? -INFINITY : 0;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++)
            result = fmax(result, pixel(src, at, y, x));
    return result;
}

kernel void pool_regions(GRID, TENSOR(src), TENSOR(rois), TENSOR(images), TENSOR(count),
                         TENSOR(dst), int long_images, float scale, int aligns, int largest,
                         int half_pixel, int ratio, INDEX_CHECK)
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_TENSOR(rois);
    OPEN_TENSOR(images);
    OPEN_TENSOR(count);
    OPEN_TENSOR(dst);
    int channel = 4 * get_global_id(0), x = get_global_id(1);
    int y = (int)get_global_id(2) % dst.shape.z, region = (int)get_global_id(2) / dst.shape.z;
    float4 corners = scale * LOAD_N(float, 4, tensor_at(rois, 0, 0, region, rois.shape.x - 4));
    float number = rois.shape.x == 5 ? LOAD(float, tensor_at(rois, 0, 0, region, 0)) : 0;
    long image = fabs(number) < 0x1p63f ? (long)floor(number) : LONG_MIN;
    if (images.data && long_images)
        image = LOAD(long, tensor_at(images, 0, 0, 0, region));
    else if (images.data)
        image = LOAD(int, tensor_at(images, 0, 0, 0, region));

    float4 result = 0;
    bool is_used = region < load_uniform(count.data, 0, rois.data, INT_MAX);
    if (is_used && (image < 0 || image >= src.shape.w)) {
        REPORT_INDEX(image, 0, src.shape.w);
    } else if (is_used && all(fabs(corners) <= FARTHEST)) {
        bin at = {(int)image, channel, (float2)(x, y), convert_float2(dst.shape.yz)};
        float4 moved = corners - (half_pixel ? 0.5f : 0.0f);
        float2 length = fmax(moved.zw - moved.xy, (float2)(half_pixel ? -INFINITY : 1.0f));
        result = aligns ? align(src, at, moved.xy, length, largest, ratio)
                        : pool(src, at, round(corners));
    }
    SCATTER(float, 4, result, tensor_at(dst, region, y, x, channel), 4, dst.shape.x - channel);
}
