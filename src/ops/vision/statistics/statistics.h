#pragma once

#include <arm_compute/functions/statistics.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum { AC_BYTE_VALUES = 256 };

/* The outputs of min_max_location. A list is followed by its count. */
enum { AC_EXTREMES, AC_MINIMA, AC_MAXIMA = AC_MINIMA + 2 };

/* Values of every type are compared as keys. That of an integer is itself, and that of a float is
 * the bits of its magnitude with its sign, so keys beyond that of infinity are NaN. */
enum { AC_INFINITE_KEY = 0x7f800000 };

int ac_histogram_range(const ac_histogram_params *params);

typedef struct ac_statistics_kernels {
    /* dst = above + the running sum of src */
    void (*integrate)(uint32_t *dst, const uint32_t *above, const uint8_t *src, size_t count);
    /* The sums have room for whole vectors of bytes. */
    void (*add_row)(uint32_t *sums, const uint8_t *src, size_t count);
    /* Adds the values to sums[0], and their squares to sums[1]. */
    void (*add_moments)(uint64_t *sums, const uint8_t *src, size_t count);

    /* Lowers keys[0] and raises keys[1] to take in these rows. */
    void (*widen_range)(int32_t *keys, const ac_operand *src, int64_t begin, int64_t end);
    /* Lists x and y of the first `capacity` pixels with a key, and returns how many there are. */
    int64_t (*locate)(float *list, int64_t capacity, const ac_operand *src, int32_t key);
} ac_statistics_kernels;
AC_DECLARE_KERNEL(const ac_statistics_kernels, ac_statistics_table);

extern const ac_implementation ac_histogram_cpu, ac_equalize_histogram_cpu, ac_integral_image_cpu,
    ac_mean_std_dev_cpu, ac_min_max_location_cpu;
extern const ac_implementation ac_histogram_cl, ac_equalize_histogram_cl, ac_integral_image_cl,
    ac_mean_std_dev_cl, ac_min_max_location_cl;
