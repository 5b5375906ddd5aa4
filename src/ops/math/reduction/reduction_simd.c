#include "ops/math/reduction/reduction.h"
#include "simd/maths.h"
#include "simd/transpose_f32.h"

enum { SHORT_ROW = 48 };

/* Independent totals, which hide the latency of an addition. */
enum { CHAINS = 4, CHAIN_LANES = CHAINS * F32_LANES };

SIMD_INLINE vf32 identity(ac_fold fold)
{
    return f32_splat(fold == AC_FOLD_MIN   ? INFINITY
                     : fold == AC_FOLD_MAX ? -INFINITY
                                           : (float)(fold == AC_FOLD_PRODUCT));
}

SIMD_INLINE vf32 merge(ac_fold fold, vf32 a, vf32 b)
{
    if (fold != AC_FOLD_MIN && fold != AC_FOLD_MAX)
        return fold == AC_FOLD_PRODUCT ? f32_multiply(a, b) : f32_add(a, b);
    vf32 extreme = fold == AC_FOLD_MIN ? f32_min(a, b) : f32_max(a, b);
#ifndef AC_SIMD_NEON /* which keeps either NaN by itself */
    extreme = (vf32)((vs32)extreme | ~f32_equal(a, a));
#endif
    return extreme;
}

SIMD_INLINE vf32 take(ac_fold fold, vf32 total, vf32 x, vf32 offset)
{
    switch (fold) {
    case AC_FOLD_SQUARES: return f32_fma(total, x, x);
    case AC_FOLD_MAGNITUDES: return f32_add(total, f32_abs(x));
    case AC_FOLD_EXPONENTIALS: return f32_add(total, f32_exp(f32_subtract(x, offset)));
    default: return merge(fold, total, x);
    }
}

SIMD_INLINE float merge_lanes(ac_fold fold, vf32 lanes)
{
    if (fold == AC_FOLD_PRODUCT) {
        float product = 1;
        for (int i = 0; i < F32_LANES; i++)
            product *= lanes[i];
        return product;
    }
    if (fold != AC_FOLD_MIN && fold != AC_FOLD_MAX)
        return f32_sum(lanes);
    if (simd_any((vu8)~f32_equal(lanes, lanes)))
        return NAN;
    return fold == AC_FOLD_MAX ? f32_largest(lanes) : -f32_largest(f32_negate(lanes));
}

/* The values after the last whole vector of a row, in some lanes, and `rest` in the others. */
SIMD_INLINE vf32 load_tail(const float *row, size_t width, vf32 rest)
{
    if (width < F32_LANES)
        return f32_load_first_or(row, width, rest);
    vs32 is_new = s32_lane_numbers() >= F32_LANES - (int32_t)(width % F32_LANES);
    return f32_select(is_new, f32_load(row + width - F32_LANES), rest);
}

/* The exponential is long enough to hide latency on its own. */
SIMD_INLINE bool has_chains(ac_fold fold)
{
    return fold != AC_FOLD_EXPONENTIALS;
}

SIMD_INLINE void fold_along(ac_fold fold, ac_totals *totals, const void *values, size_t width,
                            size_t rows, ptrdiff_t stride)
{
    vf32 none = identity(fold), rest = fold == AC_FOLD_EXPONENTIALS ? identity(AC_FOLD_MAX) : none;
    for (size_t y = 0; y < rows; y++) {
        const float *row = ac_advance(values, (ptrdiff_t)y * stride);
        vf32 offset = f32_splat(totals->offsets[y]), chains[CHAINS] = {none, none, none, none};
        size_t x = 0;
        for (; has_chains(fold) && x + CHAIN_LANES <= width; x += CHAIN_LANES) {
            EACH (i, CHAINS)
                chains[i] = take(fold, chains[i], f32_load(row + x + i * F32_LANES), offset);
        }
        vf32 total =
            merge(fold, merge(fold, chains[0], chains[1]), merge(fold, chains[2], chains[3]));
        for (; x + F32_LANES <= width; x += F32_LANES)
            total = take(fold, total, f32_load(row + x), offset);
        if (x < width)
            total = take(fold, total, load_tail(row, width, rest), offset);
        totals->floats[y] =
            merge(fold, f32_splat(totals->floats[y]), f32_splat(merge_lanes(fold, total)))[0];
    }
}

SIMD_INLINE void fold_across(ac_fold fold, ac_totals *totals, const void *values, size_t width,
                             size_t rows, ptrdiff_t stride)
{
    vf32 none = identity(fold);
    size_t x = 0;
    for (; has_chains(fold) && x + CHAIN_LANES <= width; x += CHAIN_LANES) {
        vf32 chains[CHAINS] = {none, none, none, none};
        for (size_t y = 0; y < rows; y++) {
            const float *from = ac_advance((const float *)values + x, (ptrdiff_t)y * stride);
            EACH (i, CHAINS)
                chains[i] = take(fold, chains[i], f32_load(from + i * F32_LANES), none);
        }
        EACH (i, CHAINS) {
            float *to = totals->floats + x + i * F32_LANES;
            f32_store(to, merge(fold, f32_load(to), chains[i]));
        }
    }
    for (; x < width; x += F32_LANES) {
        vf32 total = none, offset = f32_load(totals->offsets + x);
        for (size_t y = 0; y < rows; y++) {
            const float *from = ac_advance((const float *)values + x, (ptrdiff_t)y * stride);
            total = take(fold, total, f32_load_first(from, width - x), offset);
        }
        f32_store(totals->floats + x, merge(fold, f32_load(totals->floats + x), total));
    }
}

#define FOLD(name, fold)                                                                           \
    static void name##_along(ac_totals *totals, const void *values, size_t width, size_t rows,     \
                             ptrdiff_t stride)                                                     \
    {                                                                                              \
        fold_along(fold, totals, values, width, rows, stride);                                     \
    }                                                                                              \
    static void name##_across(ac_totals *totals, const void *values, size_t width, size_t rows,    \
                              ptrdiff_t stride)                                                    \
    {                                                                                              \
        fold_across(fold, totals, values, width, rows, stride);                                    \
    }

FOLD(sum, AC_FOLD_SUM)
FOLD(product, AC_FOLD_PRODUCT)
FOLD(min, AC_FOLD_MIN)
FOLD(max, AC_FOLD_MAX)
FOLD(squares, AC_FOLD_SQUARES)
FOLD(magnitudes, AC_FOLD_MAGNITUDES)
FOLD(exponentials, AC_FOLD_EXPONENTIALS)

/* ac_float_key() */
SIMD_INLINE vs32 keys_of(vs32 bits)
{
    vs32 magnitude = bits & INT32_MAX, sign = bits >> 31;
    return s32_select(magnitude > 0x7f800000, s32_splat(INT32_MAX), (magnitude ^ sign) - sign);
}

/* The extreme that each lane has seen. */
typedef struct leaders {
    vs32 keys, indices;
} leaders;

SIMD_INLINE leaders challenge(leaders best, vf32 values, vs32 indices, int32_t sign,
                              int32_t wins_ties)
{
    vs32 keys = keys_of((vs32)values ^ sign);
    vs32 wins = keys - !wins_ties >= best.keys;
    return (leaders){s32_max(keys, best.keys), s32_select(wins, indices, best.indices)};
}

SIMD_INLINE int32_t largest_lane(vs32 lanes)
{
#if defined(AC_SIMD_AVX512)
    return _mm512_reduce_max_epi32((x86_integers)lanes);
#elif defined(AC_SIMD_NEON) && defined(__aarch64__)
    return vmaxvq_s32((int32x4_t)lanes);
#else
    int32_t largest = lanes[0];
    AC_UNROLL
    for (int i = 1; i < F32_LANES; i++)
        largest = lanes[i] > largest ? lanes[i] : largest;
    return largest;
#endif
}

/* Short rows would be all reduction across lanes, so a vector's worth of them is transposed. */
static void arg_of_short_rows(ac_totals *totals, const float *values, size_t width, size_t first,
                              ptrdiff_t stride)
{
    int32_t sign = totals->task->smallest ? INT32_MIN : 0, wins_ties = totals->task->last_index;
    leaders best = {s32_load(totals->keys + first), s32_load(totals->indices + first)};
    vs32 indices = s32_splat(totals->position);
    for (size_t x = 0; x < width; x += F32_LANES) {
        vf32 square[F32_LANES];
        EACH (y, F32_LANES)
            square[y] =
                f32_load_first(ac_advance(values + x, (ptrdiff_t)(first + y) * stride), width - x);
        f32_transpose(square);
        EACH (i, F32_LANES) {
            if (x + i < width)
                best = challenge(best, square[i], indices, sign, wins_ties);
            indices += 1;
        }
    }
    s32_store(totals->keys + first, best.keys);
    s32_store(totals->indices + first, best.indices);
}

/* A lane is a row. With its index in the byte below, the largest value is also the first or last.
 */
static void arg_of_bytes(ac_totals *totals, const uint8_t *values, size_t width, size_t rows,
                         int32_t stride, uint8_t flip)
{
    const int32_t order = totals->task->last_index ? 0 : UINT8_MAX;
    for (size_t first = 0; first < rows; first += F32_LANES) {
        int32_t offsets[F32_LANES];
        s32_store(offsets,
                  s32_min(s32_lane_numbers(), s32_splat((int32_t)(rows - first - 1))) * stride);
        vs32 best = {0};
        for (size_t next = 0; next < width; next += 4) {
            size_t x = next + 4 < width ? next : width - 4;
            vu32 four =
                u32_gather(values + (ptrdiff_t)first * stride + x, offsets) ^ flip * 0x01010101u;
            vs32 indices = s32_splat((int32_t)x), keys[4];
            EACH (i, 4)
                keys[i] = (vs32)((i ? four >> (8 * i - 8) : four << 8) & 0xff00) |
                          ((indices + i) ^ order);
            best = s32_max(best, s32_max(s32_max(keys[0], keys[1]), s32_max(keys[2], keys[3])));
        }
        s32_store(totals->indices + first, (best & UINT8_MAX) ^ order);
    }
}

static void arg_along(ac_totals *totals, const void *values, size_t width, size_t rows,
                      ptrdiff_t stride)
{
    int32_t sign = totals->task->smallest ? INT32_MIN : 0, wins_ties = totals->task->last_index;
    size_t y = 0;
    for (; width <= SHORT_ROW && y + F32_LANES <= rows; y += F32_LANES)
        arg_of_short_rows(totals, values, width, y, stride);
    for (; y < rows; y++) {
        const float *row = ac_advance(values, (ptrdiff_t)y * stride);
        leaders best = {s32_splat(INT32_MIN), s32_splat(0)};
        for (size_t x = 0; x < width; x += F32_LANES) {
            /* The last vector overlaps the one before; seeing a value twice does no harm. */
            size_t from = x > 0 && x + F32_LANES > width ? width - F32_LANES : x;
            vs32 indices = s32_lane_numbers() + (totals->position + (int32_t)from);
            best =
                challenge(best, f32_load_first(row + from, width - from), indices, sign, wins_ties);
        }
        /* Inverting the indices makes the first of equal values the largest. */
        int32_t flip = wins_ties ? 0 : -1;
        vs32 none = s32_splat(INT32_MIN);
        vs32 keys = s32_select(s32_lane_numbers() < (int32_t)width, best.keys, none);
        int32_t key = largest_lane(keys);
        if (key - !wins_ties >= totals->keys[y]) {
            totals->keys[y] = key;
            totals->indices[y] =
                largest_lane(s32_select(keys == key, best.indices ^ flip, none)) ^ flip;
        }
    }
}

static void arg_across(ac_totals *totals, const void *values, size_t width, size_t rows,
                       ptrdiff_t stride)
{
    int32_t sign = totals->task->smallest ? INT32_MIN : 0, wins_ties = totals->task->last_index;
    for (size_t x = 0; x < width; x += F32_LANES) {
        leaders best = {s32_load(totals->keys + x), s32_load(totals->indices + x)};
        vs32 indices = s32_splat(totals->position);
        for (size_t y = 0; y < rows; y++, indices += 1) {
            const float *from = ac_advance((const float *)values + x, (ptrdiff_t)y * stride);
            best = challenge(best, f32_load_first(from, width - x), indices, sign, wins_ties);
        }
        s32_store(totals->keys + x, best.keys);
        s32_store(totals->indices + x, best.indices);
    }
}

static void finish(ac_totals *totals, size_t count, float values_in_each)
{
    ac_reduction_kind operation = totals->task->operation;
    for (size_t x = 0; x < count; x += F32_LANES) {
        vf32 total = f32_load(totals->floats + x);
        if (operation == AC_REDUCTION_MEAN)
            total = f32_divide(total, f32_splat(values_in_each));
        else if (operation == AC_REDUCTION_L2)
            total = f32_sqrt(total);
        else if (operation >= AC_REDUCTION_LOG_SUM)
            total = f32_add(f32_log(total), f32_load(totals->offsets + x));
        f32_store(totals->floats + x, total);
    }
}

static size_t first_above(const float *values, size_t count, int32_t flip, int32_t key)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        vs32 is_above = (keys_of((vs32)f32_load_first(values + x, count - x)) ^ flip) > key;
        if (simd_any((vu8)is_above)) {
            x += (size_t)__builtin_ctzll(s8_bits((vs8)is_above)) / sizeof(float);
            return x < count ? x : count;
        }
    }
    return count;
}

static void add(float *sums, const float *values, size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES)
        f32_store(sums + x, f32_add(f32_load(sums + x), f32_load_first(values + x, count - x)));
}

const ac_reduction_kernels AC_SIMD(ac_reduction_table) = {
    .f32 =
        {
            [AC_FOLD_SUM] = {sum_along, sum_across},
            [AC_FOLD_PRODUCT] = {product_along, product_across},
            [AC_FOLD_MIN] = {min_along, min_across},
            [AC_FOLD_MAX] = {max_along, max_across},
            [AC_FOLD_SQUARES] = {squares_along, squares_across},
            [AC_FOLD_MAGNITUDES] = {magnitudes_along, magnitudes_across},
            [AC_FOLD_EXPONENTIALS] = {exponentials_along, exponentials_across},
            [AC_FOLD_ARG] = {arg_along, arg_across},
        },
    .finish = finish,
    .arg_of_bytes = arg_of_bytes,
    .first_above = first_above,
    .add = add,
};
