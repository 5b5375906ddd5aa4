#include "ops/neural/softmax/softmax.h"
#include "simd/maths.h"

#include <math.h>

/* `vectors` vectors, `step` floats apart. Each has `lanes` in use, but for the last. */
typedef struct walk {
    size_t vectors, step, lanes, last_lanes;
} walk;

/* Unused lanes hold -infinity, which changes neither a maximum nor a sum of exponentials. */
SIMD_INLINE vf32 load_lanes(const float *src, size_t lanes)
{
    return f32_load_first_or(src, lanes, f32_splat(-INFINITY));
}

SIMD_INLINE vf32 logarithms(vf32 values)
{
    for (int lane = 0; lane < F32_LANES; lane++)
        values[lane] = logf(values[lane]);
    return values;
}

SIMD_INLINE vf32 store_power(float *dst, const float *src, size_t lanes, vf32 largest, vf32 beta,
                             bool logarithm)
{
    vf32 exponent = f32_multiply(f32_subtract(load_lanes(src, lanes), largest), beta);
    vf32 power = f32_exp_of_negative(exponent);
    f32_store_first(dst, logarithm ? exponent : power, lanes);
    return power;
}

SIMD_INLINE void normalize(float *dst, size_t lanes, vf32 factor, bool logarithm)
{
    vf32 value = f32_load_first(dst, lanes);
    f32_store_first(dst, logarithm ? f32_subtract(value, factor) : f32_multiply(value, factor),
                    lanes);
}

/* Along a row the lanes belong together; across columns each is on its own. */
SIMD_INLINE void softmax(float *dst, const float *src, walk over, bool is_row,
                         const ac_softmax_problem *problem)
{
    size_t last = (over.vectors - 1) * over.step;
    vf32 largest = load_lanes(src + last, over.last_lanes);
    for (size_t at = 0; at < last; at += over.step)
        largest = f32_max(largest, load_lanes(src + at, over.lanes));
    largest = is_row ? f32_splat(f32_largest(largest)) : largest;

    vf32 beta = f32_splat(problem->beta);
    bool logarithm = problem->logarithm;
    vf32 sum = store_power(dst + last, src + last, over.last_lanes, largest, beta, logarithm);
    for (size_t at = 0; at < last; at += over.step)
        sum = f32_add(sum, store_power(dst + at, src + at, over.lanes, largest, beta, logarithm));
    sum = is_row ? f32_splat(f32_sum(sum)) : sum;

    vf32 factor = !logarithm ? f32_divide(f32_splat(1), sum)
                  : is_row   ? f32_splat(logf(sum[0]))
                             : logarithms(sum);
    for (size_t at = 0; at < last; at += over.step)
        normalize(dst + at, over.lanes, factor, logarithm);
    normalize(dst + last, over.last_lanes, factor, logarithm);
}

static void softmax_row(float *dst, const float *src, const ac_softmax_problem *problem)
{
    size_t vectors = (problem->length + F32_LANES - 1) / F32_LANES;
    walk over = {vectors, F32_LANES, F32_LANES, problem->length - (vectors - 1) * F32_LANES};
    softmax(dst, src, over, true, problem);
}

static void softmax_columns(float *dst, const float *src, size_t count,
                            const ac_softmax_problem *problem)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        walk over = {problem->length, problem->inner, count - x, count - x};
        softmax(dst + x, src + x, over, false, problem);
    }
}

const ac_softmax_kernels AC_SIMD(ac_softmax_table) = {softmax_row, softmax_columns};
