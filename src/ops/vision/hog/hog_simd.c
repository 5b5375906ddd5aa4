#include "ops/vision/hog/hog.h"
#include "simd/trigonometry.h"

#include <math.h>

enum { LANES = AC_HOG_LANES };

/* The gradient's length, and its angle from 0 up to `period`, which is half a turn or a whole. */
SIMD_INLINE vf32 to_polar(vf32 x, vf32 y, bool is_signed, float period, vf32 *angle)
{
    vf32 square = f32_fma(f32_multiply(x, x), y, y), zero = {0}, whole = f32_splat(period);
    vf32 turned = f32_multiply(f32_atan2(y, x), f32_splat(period / (float)M_PI / (1 + is_signed)));
    turned = f32_add(turned, f32_select(f32_less(turned, zero), whole, zero));
    *angle = f32_select(f32_less(zero, square) & f32_less(turned, whole), turned, zero);
    return f32_sqrt(square);
}

SIMD_INLINE vf32 brightness(const uint8_t *pixels, bool linear)
{
    vf32 values = f32_from_s32((vs32)u16_widen_low(u8_load_widened(pixels)));
    return linear ? values : f32_sqrt(values);
}

static void gradient(const ac_stencil_rows *rows)
{
    const ac_hog_params *params = rows->params;
    const uint8_t *above = rows->src[0], *middle = rows->src[1], *below = rows->src[2];
    bool linear = params->linear, is_signed = params->signed_angles;
    for (size_t i = 0; i < rows->count; i += F32_LANES) {
        vf32 x = f32_subtract(brightness(middle + i + 2, linear), brightness(middle + i, linear));
        vf32 y = f32_subtract(brightness(below + i + 1, linear), brightness(above + i + 1, linear));
        vf32 angle, magnitude = to_polar(x, y, is_signed, is_signed ? 360 : 180, &angle);
        f32_store_first((float *)rows->dst[0] + i, magnitude, rows->count - i);
        f32_store_first((float *)rows->dst[1] + i, angle, rows->count - i);
    }
}

/* The two votes of each pixel in an array, and their places among all the bins' arrays. */
typedef struct ballots {
    float shares[2][LANES];
    int32_t places[2][LANES];
} ballots;

SIMD_INLINE void fill_ballots(ballots *two, int32_t lane, vf32 x, vf32 y,
                              const ac_hog_params *params)
{
    vf32 angle, magnitude = to_polar(x, y, params->signed_angles, (float)params->bins, &angle);
    /* Bins are centred on halves, and the last is next to the first. */
    vf32 shifted = f32_add(angle, f32_splat(0.5f));
    vs32 upper = s32_from_f32(shifted), lanes = s32_lane_numbers() + lane;
    vf32 high = f32_multiply(magnitude, f32_subtract(shifted, f32_from_s32(upper)));
    int32_t plane = params->block_stride * LANES;
    f32_store(two->shares[0] + lane, f32_subtract(magnitude, high));
    f32_store(two->shares[1] + lane, high);
    s32_store(two->places[0] + lane, (upper - 1 + ((upper == 0) & params->bins)) * plane + lanes);
    s32_store(two->places[1] + lane, (upper & (upper != params->bins)) * plane + lanes);
}

static void vote(const ac_hog_strip *strip, const float *above, const float *middle,
                 const float *below)
{
    const ac_hog_params params = strip->model->params;
    size_t plane = (size_t)params.block_stride * LANES, lanes = strip->lanes;
    float *votes = memset(strip->votes, 0, params.bins * plane * sizeof *votes);
    for (size_t first = 0; first < plane; first += LANES, votes += LANES) {
        _Alignas(SIMD_BYTES) ballots two;
        for (size_t i = first; i < first + lanes; i += F32_LANES)
            fill_ballots(&two, (int32_t)(i - first),
                         f32_subtract(f32_load(middle + i + 2 * LANES), f32_load(middle + i)),
                         f32_subtract(f32_load(below + i + LANES), f32_load(above + i + LANES)),
                         &params);
        for (size_t lane = 0; lane < lanes; lane += 4) {
            EACH (i, 8)
                votes[two.places[i / 4][lane + i % 4]] = two.shares[i / 4][lane + i % 4];
        }
    }
}

/* Four vectors of the sums of one bin and one column of cells. */
SIMD_INLINE void sum_across(vf32 *sums, const float *votes, const int32_t *offsets,
                            const float *weights, int first, int end)
{
    for (int pixel = first; pixel < end; pixel++) {
        vf32 weight = f32_splat(weights[pixel]);
        const float *from = ac_advance(votes, offsets[pixel]);
        EACH (i, 4)
            sums[i] = f32_fma(sums[i], f32_load(from + i * F32_LANES), weight);
    }
}

static void accumulate(const ac_hog_strip *strip, const ac_hog_target *targets, int count)
{
    const ac_hog_params params = strip->model->params;
    int cells = strip->model->cells, size = params.cell_size;
    for (int cell = 0; cell < cells; cell++) {
        int first = (int)ac_max(cell * size - size / 2, 0);
        int end = (int)ac_min((cell + 1) * size + size / 2, params.block_size);
        for (int bin = 0; bin < params.bins; bin++) {
            for (size_t lane = 0; lane < strip->lanes; lane += 4 * F32_LANES) {
                vf32 sums[4] = {0};
                sum_across(sums, strip->votes + bin * params.block_stride * LANES + lane,
                           strip->offsets, strip->weights + cell * params.block_size, first, end);
                for (int target = 0; target < count; target++) {
                    float *to = targets[target].sums + (cell * cells * params.bins + bin) * LANES;
                    vf32 weight = f32_splat(targets[target].weight);
                    EACH (i, 4) {
                        float *place = to + lane + i * F32_LANES;
                        f32_store(place, f32_fma(f32_load(place), sums[i], weight));
                    }
                }
            }
        }
    }
}

/* Divides a vector of blocks by their norm plus epsilon, and clips them. */
static void divide_by_norm(float *sums, int values, bool squares, float epsilon, float clip)
{
    vf32 norm = {0};
    for (int i = 0; i < values; i++) {
        vf32 value = f32_load(sums + i * LANES);
        norm = squares ? f32_fma(norm, value, value) : f32_add(norm, value);
    }
    norm = f32_add(squares ? f32_sqrt(norm) : norm, f32_splat(epsilon));
    vf32 factor = f32_divide(f32_splat(1), norm);
    for (int i = 0; i < values; i++)
        f32_store(sums + i * LANES,
                  f32_min(f32_multiply(f32_load(sums + i * LANES), factor), f32_splat(clip)));
}

static void normalize(const ac_hog_strip *strip, float *sums)
{
    const ac_hog_params *params = &strip->model->params;
    int values = strip->model->block_values;
    bool clips = params->norm == AC_HOG_NORM_L2_HYS;
    for (size_t lane = 0; lane < strip->lanes; lane += F32_LANES) {
        divide_by_norm(sums + lane, values, params->norm != AC_HOG_NORM_L1, (float)values / 10,
                       clips ? params->clip : 1);
        if (clips)
            divide_by_norm(sums + lane, values, true, 0.001f, 1);
    }
}

enum { WINDOWS = 8 }; /* that share each load of the weights */

SIMD_INLINE void add_products(vf32 *sums, const float *const *windows, size_t offset,
                              const float *weights, size_t count)
{
    vf32 factors = f32_load_first(weights, count);
    EACH (i, WINDOWS)
        sums[i] = f32_fma(sums[i], f32_load_first(windows[i] + offset, count), factors);
}

static void score(float *scores, size_t count, const ac_hog_model *model, const float *blocks,
                  size_t row_values, const float *weights)
{
    size_t length = (size_t)model->window_blocks[1] * model->block_values;
    size_t whole = length - length % F32_LANES, rows = (size_t)model->window_blocks[0];
    for (size_t first = 0; first < count; first += WINDOWS) {
        const float *windows[WINDOWS];
        EACH (i, WINDOWS)
            windows[i] = blocks + (first + i < count ? first + i : first) * model->window_step *
                                      model->block_values;
        vf32 sums[WINDOWS] = {0};
        for (size_t row = 0; row < rows; row++)
            for (size_t x = 0; x < whole; x += F32_LANES)
                add_products(sums, windows, row * row_values + x, weights + row * length + x,
                             F32_LANES);
        for (size_t row = 0; whole < length && row < rows; row++)
            add_products(sums, windows, row * row_values + whole, weights + row * length + whole,
                         length % F32_LANES);
        EACH (i, WINDOWS)
            if (first + i < count)
                scores[first + i] = f32_sum(sums[i]);
    }
}

const ac_hog_kernels AC_SIMD(ac_hog_table) = {gradient, vote, accumulate, normalize, score};
