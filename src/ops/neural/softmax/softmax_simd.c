#include "ops/neural/softmax/softmax.h"
#include "simd/maths.h"

#include <math.h>

/* `vectors` vectors, `step` floats apart. Each has `lanes` in use, but for the last. */
typedef struct walk {
    size_t vectors, step, lanes, last_lanes;
} walk;

SIMD_INLINE size_t lanes_at(walk over, size_t i)
{
    return i + 1 < over.vectors ? over.lanes : over.last_lanes;
}

/* Unused lanes hold -infinity, which changes neither a maximum nor a sum of exponentials. */
SIMD_INLINE vf32 load_at(const float *src, walk over, size_t i)
{
    return f32_load_first_or(src + i * over.step, lanes_at(over, i), f32_splat(-INFINITY));
}

SIMD_INLINE vf32 logarithms(vf32 values)
{
    for (int lane = 0; lane < F32_LANES; lane++)
        values[lane] = logf(values[lane]);
    return values;
}

/* Along a row the lanes belong together; across columns each is on its own. */
SIMD_INLINE void softmax(float *dst, const float *src, walk over, bool is_row,
                         const ac_softmax_problem *problem)
{
    vf32 beta = f32_splat(problem->beta), largest = f32_splat(-INFINITY), sum = f32_splat(0);
    bool logarithm = problem->logarithm;
    for (size_t i = 0; i < over.vectors; i++)
        largest = f32_max(largest, load_at(src, over, i));
    largest = is_row ? f32_splat(f32_largest(largest)) : largest;

    for (size_t i = 0; i < over.vectors; i++) {
        vf32 exponent = f32_multiply(f32_subtract(load_at(src, over, i), largest), beta);
        vf32 power = f32_exp(exponent);
        sum = f32_add(sum, power);
        f32_store_first(dst + i * over.step, logarithm ? exponent : power, lanes_at(over, i));
    }
    sum = is_row ? f32_splat(f32_sum(sum)) : sum;

    vf32 factor = !logarithm ? f32_divide(f32_splat(1), sum)
                  : is_row   ? f32_splat(logf(sum[0]))
                             : logarithms(sum);
    for (size_t i = 0; i < over.vectors; i++) {
        vf32 value = f32_load_first(dst + i * over.step, lanes_at(over, i));
        value = logarithm ? f32_subtract(value, factor) : f32_multiply(value, factor);
        f32_store_first(dst + i * over.step, value, lanes_at(over, i));
    }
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
