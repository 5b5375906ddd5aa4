#include "ops/neural/normalization/normalization.h"
#include "simd/simd.h"

/* A row is summed in floats this many values at a time, and those sums in doubles. */
enum { BLOCK = 256 * F32_LANES, CHAINS = 4 };

SIMD_INLINE vf32 add_distance(vf32 sum, vf32 value, vf32 centre, bool squared)
{
    vf32 distance = f32_subtract(value, centre);
    return squared ? f32_fma(sum, distance, distance) : f32_add(sum, distance);
}

/* Of `vectors` vectors that lie `step` floats apart, with `lanes` in use. */
SIMD_INLINE vf32 sum_distances(const float *src, size_t vectors, size_t step, size_t lanes,
                               vf32 centre, bool squared)
{
    vf32 sums[CHAINS] = {0};
    size_t i = 0;
    for (; lanes >= F32_LANES && i + CHAINS <= vectors; i += CHAINS) {
        EACH (k, CHAINS)
            sums[k] = add_distance(sums[k], f32_load(src + (i + k) * step), centre, squared);
    }
    for (; i < vectors; i++)
        sums[0] = add_distance(sums[0], f32_load_first(src + i * step, lanes), centre, squared);
    return f32_add(f32_add(sums[0], sums[1]), f32_add(sums[2], sums[3]));
}

SIMD_INLINE double sum_row(const float *src, size_t count, float from, bool squared)
{
    vf32 centre = f32_splat(from);
    double total = 0;
    for (size_t x = 0; x < count; x += BLOCK) {
        size_t length = count - x < BLOCK ? count - x : BLOCK, rest = length % F32_LANES;
        vf32 sum =
            sum_distances(src + x, length / F32_LANES, F32_LANES, F32_LANES, centre, squared);
        if (rest)
            sum = add_distance(sum, f32_load_first_or(src + count - rest, rest, centre), centre,
                               squared);
        total += f32_sum(sum);
    }
    return total;
}

/* Summing from the first value keeps the sums small, and makes a constant row's mean exact. */
static ac_moments measure_row(const float *src, size_t count, ac_spread spread, float epsilon)
{
    float mean = 0;
    if (spread == AC_SPREAD_VARIANCE && count > 0)
        mean = (float)(src[0] + sum_row(src, count, src[0], false) / (double)count);
    double squares = sum_row(src, count, mean, true);
    return (ac_moments){mean, ac_normalization_factor(squares, (double)count, spread, epsilon)};
}

/* `scale` and `bias` are NULL, or have a value for each of the row's. */
SIMD_INLINE void apply_vector(float *dst, const float *src, size_t x, size_t lanes, vf32 mean,
                              vf32 factor, vf32 shift, const float *scale, const float *bias)
{
    if (scale)
        factor = f32_multiply(factor, f32_load_first(scale + x, lanes));
    if (bias)
        shift = f32_load_first(bias + x, lanes);
    vf32 distance = f32_subtract(f32_load_first(src + x, lanes), mean);
    f32_store_first(dst + x, f32_fma(shift, distance, factor), lanes);
}

SIMD_INLINE void apply_run(float *dst, const float *src, size_t count, ac_moments moments,
                           float offset, const float *scale, const float *bias)
{
    vf32 mean = f32_splat(moments.mean), factor = f32_splat(moments.factor);
    vf32 shift = f32_splat(offset);
    size_t x = 0;
    for (; x + F32_LANES <= count; x += F32_LANES)
        apply_vector(dst, src, x, F32_LANES, mean, factor, shift, scale, bias);
    if (x < count)
        apply_vector(dst, src, x, count - x, mean, factor, shift, scale, bias);
}

static void apply_row(float *dst, const float *src, size_t count, ac_moments moments,
                      const float *scale, const float *bias, size_t repeat)
{
    if (repeat == 1) {
        apply_run(dst, src, count, moments, 0, scale, bias);
        return;
    }
    for (size_t x = 0, i = 0; x < count; x += repeat, i++) {
        ac_moments scaled = {moments.mean, moments.factor * (scale ? scale[i] : 1)};
        apply_run(dst + x, src + x, repeat, scaled, bias ? bias[i] : 0, NULL, NULL);
    }
}

static void measure_columns(float *moments, const float *src, size_t rows, size_t count,
                            size_t stride, ac_spread spread)
{
    vf32 share = f32_splat(1 / (float)rows);
    for (size_t x = 0; x < count; x += F32_LANES) {
        size_t lanes = count - x;
        vf32 mean = f32_splat(0);
        if (spread == AC_SPREAD_VARIANCE) {
            vf32 first = f32_load_first(src + x, lanes);
            mean = f32_fma(first, sum_distances(src + x, rows, stride, lanes, first, false), share);
        }
        f32_store_first(moments + x, mean, lanes);
        f32_store_first(moments + stride + x,
                        sum_distances(src + x, rows, stride, lanes, mean, true), lanes);
    }
}

static void apply_columns(float *dst, const float *src, size_t rows, size_t count, size_t stride,
                          const float *factors, const float *bias)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t x = 0; x < count; x += F32_LANES)
            apply_vector(dst + row * stride, src + row * stride, x, count - x,
                         f32_load_first(factors + x, count - x),
                         f32_load_first(factors + stride + x, count - x), f32_splat(0), NULL, bias);
}

const ac_normalization_kernels AC_SIMD(ac_normalization_table) = {measure_row, apply_row,
                                                                  measure_columns, apply_columns};
