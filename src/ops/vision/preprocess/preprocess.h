#pragma once

#include <arm_compute/functions/preprocess.h>

#include "backends/cpu/cpu.h"
#include "ops/vision/color/formats.h"

enum { AC_CROP = 1 };

/* The weights of a position add up to exactly 1 << AC_TAP_BITS. */
enum { AC_TAP_BITS = 14 };

/* How the rows or the columns of src become positions along an axis of dst. Position p takes `taps`
 * pixels from firsts[p] on, and weighs tap t by weights[t x stride + p]. Positions are in dst's
 * order, so the tables do all the mirroring that a turn needs. */
typedef struct ac_resampling {
    int32_t begin, end; /* the positions that are not border */
    int32_t taps, stride;
    int32_t firsts, weights; /* where the two tables lie, in int32_t from the start of them all */
} ac_resampling;

/* The start of packed memory, on every target. preprocess.cl has the same struct. */
typedef struct ac_preprocess_tables {
    ac_resampling rows, columns;
    uint8_t values[3][256 * sizeof(float)]; /* what each pixel value becomes, in dst's type */
} ac_preprocess_tables;

/* The most taps that any crop can need along an axis of src. */
int64_t ac_most_taps(const ac_call *call, int axis);

const char *ac_preprocess_plan(ac_call *call);
void ac_preprocess_pack(const ac_call *call);

ac_color_matrix ac_preprocess_matrix(const ac_call *call);

/* Of each channel, for pixels from 0 to 255, and with no default left. */
typedef struct ac_pixel_statistics {
    float mean[3], deviation[3];
} ac_pixel_statistics;

ac_status ac_check_pixel_statistics(const ac_preprocess_params *params);
ac_pixel_statistics ac_pixel_statistics_of(const ac_preprocess_params *params);

/* Whether there is a mean, a deviation or a pixel range. */
bool ac_has_pixel_statistics(const ac_preprocess_params *params);

/* Floats repeat their channels after this many, in vectors of any size. */
enum { AC_NORMALIZATION_PERIOD = 3 * AC_MAX_VECTOR_BYTES / sizeof(float) };

typedef struct ac_normalization {
    float means[AC_NORMALIZATION_PERIOD], scales[AC_NORMALIZATION_PERIOD];
} ac_normalization;

/* All may write a vector beyond the end of a line, and all but blend_rows may read one. */
typedef struct ac_preprocess_kernels {
    /* `taps` is even. */
    void (*blend_rows)(uint8_t *line, const uint8_t *const *rows, const int16_t *weights, int taps,
                       size_t count);
    /* Gives pixels of four bytes, from the `channels` at each byte offset and after. */
    void (*blend_columns)(uint32_t *pixels, const uint8_t *line, int channels,
                          const int32_t *offsets, const int32_t *weights, int taps, size_t stride,
                          size_t count);
    /* Writes exactly `count`. */
    void (*normalize)(float *dst, const uint8_t *line, size_t count, const ac_normalization *by);
} ac_preprocess_kernels;
AC_DECLARE_KERNEL(const ac_preprocess_kernels, ac_preprocess_table);

extern const ac_implementation ac_preprocess_cpu, ac_preprocess_cl;
