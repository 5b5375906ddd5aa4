#include "ops/neural/softmax/softmax.h"
#include "simd/maths.h"
#include "simd/transpose_f32.h"

#include <math.h>

enum { SHORT_ROW = 40 };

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

/* A square of up to `count` rows, from value `at` on, to or from vectors that have a row a lane. */
SIMD_INLINE void turn_in(float *lanes, const float *rows, size_t count, size_t length, size_t at)
{
    vf32 square[F32_LANES];
    EACH (i, F32_LANES)
        square[i] = f32_load_first(rows + ((size_t)i < count ? i : 0) * length + at, length);
    f32_transpose(square);
    EACH (i, F32_LANES)
        f32_store(lanes + (at + i) * F32_LANES, square[i]);
}

SIMD_INLINE void turn_out(float *rows, const float *lanes, size_t count, size_t length, size_t at)
{
    vf32 square[F32_LANES];
    EACH (i, F32_LANES)
        square[i] = f32_load(lanes + (at + i) * F32_LANES);
    f32_transpose(square);
    EACH (i, F32_LANES)
        if ((size_t)i < count)
            f32_store_first(rows + i * length + at, square[i], length);
}

/* Short rows would leave lanes idle, and spend their time on reductions across lanes. */
static void softmax_short_rows(float *dst, const float *src, size_t count,
                               const ac_softmax_problem *problem)
{
    float lanes[SHORT_ROW * F32_LANES];
    size_t length = problem->length, last = length > F32_LANES ? length - F32_LANES : 0;
    for (size_t at = 0; at < last + F32_LANES; at += F32_LANES)
        turn_in(lanes, src, count, length, at < last ? at : last);
    softmax(lanes, lanes, (walk){length, F32_LANES, F32_LANES, F32_LANES}, false, problem);
    for (size_t at = 0; at < length; at += F32_LANES)
        turn_out(dst, lanes, count, length, at < last ? at : last);
}

static void softmax_rows(float *dst, const float *src, size_t count,
                         const ac_softmax_problem *problem)
{
    size_t length = problem->length;
    bool are_short = length <= SHORT_ROW && problem->outer >= F32_LANES;
    for (size_t row = 0; row < count; row += are_short ? F32_LANES : 1) {
        if (are_short)
            softmax_short_rows(dst + row * length, src + row * length, count - row, problem);
        else
            softmax_row(dst + row * length, src + row * length, problem);
    }
}

static void softmax_columns(float *dst, const float *src, size_t count,
                            const ac_softmax_problem *problem)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        walk over = {problem->length, problem->inner, count - x, count - x};
        softmax(dst + x, src + x, over, false, problem);
    }
}

const ac_softmax_kernels AC_SIMD(ac_softmax_table) = {softmax_rows, softmax_columns};
