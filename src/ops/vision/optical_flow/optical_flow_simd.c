#include "ops/vision/optical_flow/optical_flow.h"
#include "simd/simd.h"

#include <math.h>

typedef struct sampler {
    const float *top, *bottom;
    vf32 weights[4];
} sampler;

SIMD_INLINE sampler sampler_at(const ac_flow_window *window, const float *fraction)
{
    float x = fraction[0], y = fraction[1];
    return (sampler){window->pixels,
                     window->pixels + window->stride,
                     {f32_splat((1 - x) * (1 - y)), f32_splat(x * (1 - y)), f32_splat((1 - x) * y),
                      f32_splat(x * y)}};
}

SIMD_INLINE vf32 sample(const sampler *from, size_t i)
{
    vf32 sum = f32_multiply(f32_load(from->top + i), from->weights[0]);
    sum = f32_fma(sum, f32_load(from->top + i + 1), from->weights[1]);
    sum = f32_fma(sum, f32_load(from->bottom + i), from->weights[2]);
    return f32_fma(sum, f32_load(from->bottom + i + 1), from->weights[3]);
}

static void convert(const ac_flow_window *window, size_t count)
{
    const uint8_t *bytes = window->bytes;
    float *pixels = window->pixels;
    for (size_t i = 0; i < count; i += U16_LANES) {
        vu16 values = u8_load_widened(bytes + i);
        f32_store(pixels + i, f32_from_s32((vs32)u16_widen_low(values)));
        f32_store(pixels + i + F32_LANES, f32_from_s32((vs32)u16_widen_high(values)));
    }
}

SIMD_INLINE vf32 rise(const float *centre, ptrdiff_t step)
{
    return f32_subtract(f32_load(centre + step), f32_load(centre - step));
}

static void remember(const ac_flow_window *window, const float *fraction, float *sums)
{
    const ac_flow_window own = *window;
    ptrdiff_t row = (ptrdiff_t)own.stride;
    sampler from = sampler_at(window, fraction);
    for (size_t i = 0; i < own.count + 2 * own.stride; i += F32_LANES)
        f32_store(own.values + i, sample(&from, i));

    vf32 xx = {0}, xy = {0}, yy = {0}, side = f32_splat(3.f / 32), middle = f32_splat(10.f / 32);
    for (size_t i = 0; i < own.count; i += F32_LANES) {
        const float *centre = own.values + i + row + 1;
        vf32 falling = rise(centre, row + 1), climbing = rise(centre, 1 - row);
        vf32 x = f32_fma(f32_multiply(f32_add(falling, climbing), side), rise(centre, 1), middle);
        vf32 y =
            f32_fma(f32_multiply(f32_subtract(falling, climbing), side), rise(centre, row), middle);
        x = f32_multiply(x, f32_load(own.mask + i));
        y = f32_multiply(y, f32_load(own.mask + i));
        f32_store(own.across + i, x);
        f32_store(own.down + i, y);
        xx = f32_fma(xx, x, x);
        xy = f32_fma(xy, x, y);
        yy = f32_fma(yy, y, y);
    }
    sums[0] = f32_sum(xx);
    sums[1] = f32_sum(xy);
    sums[2] = f32_sum(yy);
}

static void mismatch(const ac_flow_window *window, const float *fraction, float *sums)
{
    const float *values = window->values + window->stride + 1;
    sampler from = sampler_at(window, fraction);
    vf32 x = {0}, y = {0};
    for (size_t i = 0; i < window->count; i += F32_LANES) {
        vf32 difference = f32_subtract(sample(&from, i), f32_load(values + i));
        x = f32_fma(x, difference, f32_load(window->across + i));
        y = f32_fma(y, difference, f32_load(window->down + i));
    }
    sums[0] = f32_sum(x);
    sums[1] = f32_sum(y);
}

static float correlation(const ac_flow_window *window, const float *fraction)
{
    const float *values = window->values + window->stride + 1;
    sampler from = sampler_at(window, fraction);
    /* Counting from the middle value keeps the variances from drowning in the squares. */
    vf32 origin = f32_splat(values[(window->stride - 3) / 2 * (window->stride + 1)]);
    vf32 count = {0}, a = {0}, b = {0}, aa = {0}, ab = {0}, bb = {0};
    for (size_t i = 0; i < window->count; i += F32_LANES) {
        vf32 mask = f32_load(window->mask + i);
        vf32 before = f32_multiply(f32_subtract(f32_load(values + i), origin), mask);
        vf32 after = f32_multiply(f32_subtract(sample(&from, i), origin), mask);
        count = f32_add(count, mask);
        a = f32_add(a, before);
        b = f32_add(b, after);
        aa = f32_fma(aa, before, before);
        ab = f32_fma(ab, before, after);
        bb = f32_fma(bb, after, after);
    }
    float n = f32_sum(count), first = f32_sum(a), second = f32_sum(b);
    float variances = (f32_sum(aa) - first * first / n) * (f32_sum(bb) - second * second / n);
    return variances > 0 ? fmaxf((f32_sum(ab) - first * second / n) / sqrtf(variances), -1) : 0;
}

const ac_flow_kernels AC_SIMD(ac_flow_table) = {convert, remember, mismatch, correlation};
