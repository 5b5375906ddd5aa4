#pragma once

#include "ops/vision/filter/filter.h"

/* What `dst` holds until the last pass, which turns whatever has the edge bit into 255. */
enum { AC_CANNY_WEAK = 1, AC_CANNY_EDGE = 0x80 };

/* In the units of the magnitudes, which for L2 are squared. */
typedef struct ac_canny_thresholds {
    int32_t lower, upper;
} ac_canny_thresholds;

ac_canny_thresholds ac_canny_thresholds_of(const ac_canny_edge_params *params);

/* Gradients and magnitudes are lines with slack. Magnitudes are S16 for L1 and S32 for L2, and
 * have a 0 before and after. */
typedef struct ac_canny_row {
    const int16_t *dx, *dy;
    const void *above, *middle, *below;
    ac_canny_thresholds thresholds;
    size_t width;
} ac_canny_row;

typedef struct ac_canny_kernels {
    struct ac_canny_norm_kernels {
        void (*measure)(void *magnitudes, const int16_t *dx, const int16_t *dy, size_t width);
        void (*classify)(uint8_t *dst, const ac_canny_row *restrict row);
    } by_norm[AC_GRADIENT_L2 + 1];

    /* Lists the weak pixels of the middle row that touch an edge, but for its first and last. */
    size_t (*find_seeds)(int32_t *positions, const uint8_t *const *rows, size_t width);
    void (*finish)(uint8_t *row, size_t width);
} ac_canny_kernels;
AC_DECLARE_KERNEL(const ac_canny_kernels, ac_canny_table);

extern const ac_implementation ac_canny_cpu, ac_canny_cl;
