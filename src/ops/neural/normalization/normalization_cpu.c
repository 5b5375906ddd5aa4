#include "backends/cpu/product/product.h"
#include "ops/neural/normalization/normalization.h"

#include <math.h>

enum { CHUNK = AC_NORMALIZATION_CHUNK, STRIP = 128 };

float ac_normalization_factor(double squares, double count, ac_spread spread, float epsilon)
{
    if (spread == AC_SPREAD_SUM_OF_SQUARES)
        return 1 / sqrtf(squares < epsilon ? epsilon : (float)squares);
    return 1 / sqrtf((float)(squares / count) + epsilon);
}

static float *value_at(ac_address address, int64_t index)
{
    return address.data ? (float *)address.data + index : NULL;
}

static void normalize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_normalization_problem *problem = call->state;
    const ac_normalization_kernels *kernels = AC_KERNEL(call, ac_normalization_table);
    ac_address scale = ac_normalization_input(call, AC_NORMALIZATION_SCALE);
    ac_address bias = ac_normalization_input(call, AC_NORMALIZATION_BIAS);
    float *means = ac_normalization_output(call, AC_NORMALIZATION_MEAN).data;
    float *inverses = ac_normalization_output(call, AC_NORMALIZATION_INVERSE).data;
    int64_t length = problem->length;
    for (int64_t row = begin; row < end; row++) {
        const float *src = value_at(call->inputs[0].at, row * length);
        float *dst = value_at(call->outputs[0].at, row * length);
        int64_t first = problem->period > 1 ? row % problem->period * problem->width : 0;
        ac_moments moments =
            kernels->measure_row(src, (size_t)length, problem->spread, problem->epsilon);
        kernels->apply_row(dst, src, (size_t)length, moments, value_at(scale, first),
                           value_at(bias, first), (size_t)problem->repeat);
        ac_activate_rows(call, problem->activation, (ac_matrix){.data = dst}, 1, length);
        if (means)
            means[row] = moments.mean;
        if (inverses)
            inverses[row] = moments.factor;
    }
}

static float *moments_of(const ac_call *call, int64_t outer, int64_t chunk)
{
    const ac_normalization_problem *problem = call->state;
    float *moments = ac_advance(call->scratch.data, problem->moments_offset);
    return moments + (outer * problem->chunks + chunk) * 2 * problem->inner;
}

static float *factors_of(const ac_call *call, int64_t outer)
{
    const ac_normalization_problem *problem = call->state;
    return (float *)ac_advance(call->scratch.data, problem->factors_offset) +
           outer * 2 * problem->inner;
}

static int64_t rows_in(const ac_normalization_problem *problem, int64_t chunk)
{
    return ac_min(CHUNK, problem->length - chunk * CHUNK);
}

/* A strip of the columns of one chunk. */
typedef struct tile {
    int64_t outer, chunk, column, first;
    size_t rows, columns;
} tile;

static tile tile_at(const ac_normalization_problem *problem, int64_t item)
{
    int64_t strips = ac_divide_up(problem->inner, STRIP);
    tile at = {.outer = item / strips / problem->chunks,
               .chunk = item / strips % problem->chunks,
               .column = item % strips * STRIP};
    at.first = (at.outer * problem->length + at.chunk * CHUNK) * problem->inner + at.column;
    at.rows = (size_t)rows_in(problem, at.chunk);
    at.columns = (size_t)ac_min(STRIP, problem->inner - at.column);
    return at;
}

static void measure_tiles(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_normalization_problem *problem = call->state;
    const ac_normalization_kernels *kernels = AC_KERNEL(call, ac_normalization_table);
    for (int64_t item = begin; item < end; item++) {
        tile at = tile_at(problem, item);
        kernels->measure_columns(moments_of(call, at.outer, at.chunk) + at.column,
                                 value_at(call->inputs[0].at, at.first), at.rows, at.columns,
                                 (size_t)problem->inner, problem->spread);
    }
}

/* The squares about a common mean are those about each part's, and the parts' distances from it.
 * Doubles have the bits to measure those from the first part's mean, in one pass. */
static ac_moments merge(const ac_call *call, int64_t outer, int64_t column)
{
    const ac_normalization_problem *problem = call->state;
    double origin = moments_of(call, outer, 0)[column], sum = 0, squares = 0;
    for (int64_t chunk = 0; chunk < problem->chunks; chunk++) {
        const float *means = moments_of(call, outer, chunk) + column;
        double rows = (double)rows_in(problem, chunk);
        for (int64_t i = 0; i < problem->width; i++) {
            double distance = means[i] - origin;
            sum += rows * distance;
            squares += means[problem->inner + i] + rows * distance * distance;
        }
    }
    double count = (double)(problem->length * problem->width), shift = sum / count;
    return (ac_moments){
        (float)(origin + shift),
        ac_normalization_factor(squares - sum * shift, count, problem->spread, problem->epsilon)};
}

static void merge_groups(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_normalization_problem *problem = call->state;
    const float *scale = ac_normalization_input(call, AC_NORMALIZATION_SCALE).data;
    int64_t groups = problem->inner / problem->width;
    for (int64_t item = begin; item < end; item++) {
        int64_t outer = item / groups, column = item % groups * problem->width;
        ac_moments moments = merge(call, outer, column);
        float *factors = factors_of(call, outer);
        for (int64_t i = column; i < column + problem->width; i++) {
            factors[i] = moments.mean;
            factors[problem->inner + i] = moments.factor * (scale ? scale[i] : 1);
        }
    }
}

static void apply_tiles(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_normalization_problem *problem = call->state;
    const ac_normalization_kernels *kernels = AC_KERNEL(call, ac_normalization_table);
    ac_address bias = ac_normalization_input(call, AC_NORMALIZATION_BIAS);
    size_t stride = (size_t)problem->inner;
    for (int64_t item = begin; item < end; item++) {
        tile at = tile_at(problem, item);
        ac_matrix dst = {value_at(call->outputs[0].at, at.first),
                         .row_stride = stride * sizeof(float)};
        kernels->apply_columns(dst.data, value_at(call->inputs[0].at, at.first), at.rows,
                               at.columns, stride, factors_of(call, at.outer) + at.column,
                               value_at(bias, at.column));
        ac_activate_rows(call, problem->activation, dst, (int64_t)at.rows, (int64_t)at.columns);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_normalization_problem *problem = call->state;
    if (problem->inner == 1) {
        ac_parallel_for(call, problem->outer, 6 * problem->length, normalize_rows, call);
        return AC_OK;
    }
    int64_t tiles = problem->outer * problem->chunks * ac_divide_up(problem->inner, STRIP);
    int64_t cost = 3 * rows_in(problem, 0) * ac_min(problem->inner, STRIP);
    ac_parallel_for(call, tiles, cost, measure_tiles, call);
    ac_parallel_for(call, problem->outer * problem->inner / problem->width,
                    16 * (problem->chunks * problem->width + 4), merge_groups, call);
    ac_parallel_for(call, tiles, cost, apply_tiles, call);
    return AC_OK;
}

AC_NORMALIZATION_IMPLEMENTATIONS(ac_normalization_cpu, .plan = ac_normalization_plan, .run = run);
