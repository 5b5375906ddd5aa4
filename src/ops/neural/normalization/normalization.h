/* One driver for every normalisation by a mean and a variance. */
#pragma once

#include <arm_compute/functions/normalization.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum { AC_NORMALIZATION_SCALE = 1, AC_NORMALIZATION_BIAS };
enum { AC_NORMALIZATION_MEAN = 1, AC_NORMALIZATION_INVERSE };

typedef enum ac_spread {
    AC_SPREAD_VARIANCE,
    AC_SPREAD_MEAN_SQUARE,
    AC_SPREAD_SUM_OF_SQUARES, /* where epsilon is a floor, and is not added */
} ac_spread;

/* The tensor's memory as [outer, length, inner].
 *
 * Where inner is 1, each row of `length` has its statistics. Value i of row r has the scale and the
 * bias at ((r % period) x length + i) / repeat.
 *
 * Otherwise each `width` neighbouring columns have theirs, and each column has a scale and a bias.
 * The columns are summed in chunks of rows, whose moments are then merged. */
typedef struct ac_normalization_problem {
    int64_t outer, length, inner;
    int64_t period, repeat;
    int64_t width, chunks;
    ac_spread spread;
    float epsilon;
    ac_activation activation;

    /* In scratch memory: [outer][chunks][2][inner] means and sums of squared distances from them,
     * and [outer][2][inner] means and factors. */
    size_t moments_offset, factors_offset;
} ac_normalization_problem;

enum { AC_NORMALIZATION_CHUNK = 64 };

/* Fills in the state. Declines tensors with gaps, or whose axes lie in an order of no use. */
const char *ac_normalization_plan(ac_call *call);

/* No address for an operand that is absent, or that the function does not have. */
ac_address ac_normalization_input(const ac_call *call, int index);
ac_address ac_normalization_output(const ac_call *call, int index);

/* Defines two implementations: one for memory as it lies, and one that has it copied if need be. */
#define AC_NORMALIZATION_IMPLEMENTATIONS(prefix, ...)                                              \
    const ac_implementation prefix##_any_order = {.name = "moments",                               \
                                                  .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},     \
                                                  .state_size = sizeof(ac_normalization_problem),  \
                                                  __VA_ARGS__};                                    \
    const ac_implementation prefix = {                                                             \
        .name = "moments", .state_size = sizeof(ac_normalization_problem), __VA_ARGS__}

extern const ac_implementation ac_normalization_cpu_any_order, ac_normalization_cpu,
    ac_normalization_cl_any_order, ac_normalization_cl;

/* dst = (src - mean) x factor x scale + bias */
typedef struct ac_moments {
    float mean, factor;
} ac_moments;

typedef struct ac_normalization_kernels {
    ac_moments (*measure_row)(const float *src, size_t count, ac_spread spread, float epsilon);

    /* `scale` and `bias` may be NULL. Each of their values serves `repeat` of the row's. */
    void (*apply_row)(float *dst, const float *src, size_t count, ac_moments moments,
                      const float *scale, const float *bias, size_t repeat);

    /* `count` columns of some rows. The rows of `moments` and `factors` are `stride` apart too. */
    void (*measure_columns)(float *moments, const float *src, size_t rows, size_t count,
                            size_t stride, ac_spread spread);
    void (*apply_columns)(float *dst, const float *src, size_t rows, size_t count, size_t stride,
                          const float *factors, const float *bias);
} ac_normalization_kernels;
AC_DECLARE_KERNEL(const ac_normalization_kernels, ac_normalization_table);

float ac_normalization_factor(double squares, double count, ac_spread spread, float epsilon);
