/* Winograd and FFT convolution, which differ only in their transforms.
 *
 * The input is cut into overlapping tiles, and tiles and filters are transformed. For each point of
 * the transform, one matrix product then sums over the channels, and the results are transformed
 * back. A complex point is two rows of that product: with the filters' real parts above their
 * imaginary ones, [re, im] gives the real part of the correlation and [im, -re] the other. */
#pragma once

#include "ops/math/fft/fft.h"
#include "ops/neural/convolution/convolution.h"

/* Winograd's small tiles give 2x2 pixels, and the large ones 4x4. In half arithmetic those would
 * lose too much precision, so there they give 2x4. Only a CPU takes a stride of 2. */
typedef enum ac_transform {
    AC_WINOGRAD_SMALL,
    AC_WINOGRAD_LARGE,
    AC_WINOGRAD_STRIDED,
    AC_FOURIER
} ac_transform;

enum { AC_FOURIER_MOST_TAPS = 1024, AC_FOURIER_MOST_REACH = 128 };

/* Pairs are y, then x. */
typedef struct ac_tiling {
    ac_transform transform;
    ac_window window;
    int64_t input[2], output[2]; /* pixels in a tile */
    int64_t across[2], tiles;    /* in an image, and in the batch */
    int64_t points, parts;       /* the latter is 2 if points are complex */
    int64_t groups, channels, outputs;

    ac_fft fft[2]; /* set by ac_tiling_plan() */
} ac_tiling;

/* Why a method does not apply, or else NULL after choosing its best tiling. */
const char *ac_tiling_choose(const ac_call *call, ac_convolution_method method, ac_tiling *tiling);

/* Whether a CPU keeps the filters as they are, and transforms them again in each run. */
bool ac_tiling_transforms_late(const ac_call *call, const ac_tiling *tiling);

/* For `plan`: why the method is not used, or else NULL after reserving the tiling's tables. */
const char *ac_tiling_plan(ac_call *call, ac_convolution_method method, ac_tiling *tiling);
void ac_tiling_pack_tables(const ac_call *call, const ac_tiling *tiling);

/* Some channels of a panel of filters, and their transforms. Steps are in values. */
typedef struct ac_filter_block {
    const ac_tiling *tiling;
    const void *tables;
    const float *taps; /* [channels][y][x][width] */
    size_t channels, width;
    void *points; /* a row for each channel, and then one for each imaginary part */
    size_t row_step, point_step;
} ac_filter_block;

/* Fills a panel's `points` from the weights input, from output channel `first` on. */
void ac_tiling_pack_filters(const ac_call *call, ac_filter_block panel, int64_t first,
                            int64_t columns);

/* One tile on a CPU, in F32 or F16. Steps are in values. */
typedef struct ac_tile {
    const ac_tiling *tiling;
    const void *tables;
    void *scratch;

    int64_t first[2], end[2]; /* the part within the image */
    void *pixels;             /* at the first of that part */
    ptrdiff_t steps[2];
    size_t channels;
    const void *zeros; /* a pixel of them */
    float scale;       /* of the points: 1, or less where half arithmetic overflowed */

    void *points; /* each has `parts` rows, of whole vectors */
    size_t row_step, point_step;

    const void *bias, *residual; /* for an output; the latter may be NULL */
    ptrdiff_t residual_steps[2];
    float low, high;
} ac_tile;

typedef struct ac_transform_kernels {
    void (*filters)(const ac_filter_block *block);
    void (*input)(const ac_tile *tile);
    bool (*output)(const ac_tile *tile); /* false if a smaller scale might give a finite result */
} ac_transform_kernels;
AC_DECLARE_KERNEL(const ac_transform_kernels, ac_winograd_small_f32);
AC_DECLARE_KERNEL(const ac_transform_kernels, ac_winograd_large_f32);
AC_DECLARE_KERNEL(const ac_transform_kernels, ac_winograd_strided_f32);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_transform_kernels, ac_winograd_small_f16);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_transform_kernels, ac_winograd_large_f16);
AC_DECLARE_KERNEL_OF(AC_F16_BUILDS, const ac_transform_kernels, ac_winograd_strided_f16);
AC_DECLARE_KERNEL(const ac_transform_kernels, ac_fourier);

/* The products of F(4,3) for a vector of filters, which are transformed in registers on the way. */
typedef struct ac_late_product {
    const float *taps;   /* [channel][y][x][lanes] */
    const float *inputs; /* [part of the channels][group][point][AC_LATE_TILES][AC_LATE_CHANNELS] */
    float *sums;         /* [group][point][AC_LATE_TILES][lanes] */
    size_t groups, channels;
    bool is_cropped; /* the tiles are 2x2, and their last row and column of pixels are not needed */
} ac_late_product;

enum { AC_LATE_TILES = 4, AC_LATE_CHANNELS = 32, AC_LATE_POINTS = 36 };
enum { AC_LATE_POINT_STEP = AC_LATE_TILES * AC_LATE_CHANNELS };

typedef struct ac_late_kernels {
    /* These put packed taps, and transformed inputs, into the form that `multiply` reads. */
    void (*scale)(float *taps, size_t channels);
    void (*arrange)(float *inputs, size_t points);
    void (*multiply)(const ac_late_product *product);
} ac_late_kernels;
AC_DECLARE_KERNEL(const ac_late_kernels, ac_winograd_late);

const ac_transform_kernels *ac_tiling_kernels(const ac_call *call, const ac_tiling *tiling);

/* The complex vectors of a Fourier tile's scratch memory. */
static inline int64_t ac_fourier_scratch_values(const ac_tiling *tiling)
{
    return 2 * (tiling->points + tiling->input[1]);
}

/* Defines a target's two implementations from one plan, pack and run. `plan` gets the method as a
 * second argument. */
#define AC_TILING_IMPLEMENTATION(method_name, method, suffix, ...)                                 \
    static const char *plan_##method_name(ac_call *call)                                           \
    {                                                                                              \
        return plan(call, method);                                                                 \
    }                                                                                              \
    const ac_implementation ac_convolution_##method_name##_##suffix = {                            \
        .name = #method_name,                                                                      \
        .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},                                             \
        .state_size = sizeof(state),                                                               \
        .packs_only_weights = true,                                                                \
        .plan = plan_##method_name,                                                                \
        .revise = ac_convolution_revise,                                                           \
        .pack = pack,                                                                              \
        .run = run,                                                                                \
        __VA_ARGS__}
#define AC_TILING_IMPLEMENTATIONS(suffix, ...)                                                     \
    AC_TILING_IMPLEMENTATION(winograd, AC_CONVOLUTION_WINOGRAD, suffix, __VA_ARGS__);              \
    AC_TILING_IMPLEMENTATION(fft, AC_CONVOLUTION_FFT, suffix, __VA_ARGS__)
