/* The 3x3 filters that only compare. */
#include "ops/vision/filter/filter.h"
#include "simd/slide.h"

typedef struct three {
    vu8 a, b, c;
} three;

SIMD_INLINE vu8 load_at(const void *row, size_t x)
{
    return u8_load((const uint8_t *)row + x);
}

SIMD_INLINE void store_at(void *row, size_t x, vu8 values)
{
    u8_store((uint8_t *)row + x, values);
}

SIMD_INLINE three column(const ac_stencil_rows *rows, size_t x)
{
    return (three){load_at(rows->src[0], x), load_at(rows->src[1], x), load_at(rows->src[2], x)};
}

SIMD_INLINE three across(const void *row, size_t x, size_t step)
{
    return (three){load_at(row, x), load_at(row, x + step), load_at(row, x + 2 * step)};
}

SIMD_INLINE vu8 smallest(three of)
{
    return u8_min(u8_min(of.a, of.b), of.c);
}

SIMD_INLINE vu8 largest(three of)
{
    return u8_max(u8_max(of.a, of.b), of.c);
}

SIMD_INLINE vu8 middle(three of)
{
    return u8_max(u8_min(of.a, of.b), u8_min(u8_max(of.a, of.b), of.c));
}

SIMD_INLINE three sorted(three of)
{
    return (three){smallest(of), middle(of), largest(of)};
}

typedef enum rank { ERODE, MEDIAN, DILATE } rank;

/* From three sorted columns. Only three of their nine values can be the median. */
SIMD_INLINE vu8 choose(rank filter, three lows, three middles, three highs)
{
    if (filter == MEDIAN)
        return middle((three){largest(lows), middle(middles), smallest(highs)});
    return filter == ERODE ? smallest(lows) : largest(highs);
}

SIMD_INLINE void fill_lines(const ac_stencil_rows *rows, rank filter, size_t x)
{
    three values = sorted(column(rows, x));
    store_at(rows->lines[0], x, filter == DILATE ? values.c : values.a);
    if (filter == MEDIAN) {
        store_at(rows->lines[1], x, values.b);
        store_at(rows->lines[2], x, values.c);
    }
}

SIMD_INLINE void filter_lines(const ac_stencil_rows *rows, rank filter, size_t x)
{
    three first = across(rows->lines[0], x, rows->channels);
    store_at(rows->dst[0], x,
             filter == MEDIAN ? choose(filter, first, across(rows->lines[1], x, rows->channels),
                                       across(rows->lines[2], x, rows->channels))
                              : choose(filter, first, first, first));
}

/* These filters do so little that the lines cost as much again. So in a grey image only the ends of
 * a row go through them, and the first pass does the rest in registers. */
SIMD_INLINE bool skips_lines(const ac_stencil_rows *rows, rank filter)
{
    bool pays = filter != MEDIAN || U8_LANES > 16; /* NEON has no units to spare for six slides */
    return pays && rows->reads_image && rows->channels == 1 && rows->count >= 4 * U8_LANES;
}

SIMD_INLINE three slid(vu8 low, vu8 high)
{
    return (three){low, u8_slide(low, high, 1), u8_slide(low, high, 2)};
}

SIMD_INLINE void first_pass(const ac_stencil_rows *rows, rank filter)
{
    if (!skips_lines(rows, filter)) {
        AC_EACH_VECTOR (x, rows->count, U8_LANES)
            fill_lines(rows, filter, x);
        return;
    }
    AC_UNROLL
    for (size_t i = 0; i < 5; i++)
        fill_lines(rows, filter, i < 2 ? i * U8_LANES : rows->count - (i - 1) * U8_LANES);

    three left = sorted(column(rows, U8_LANES - 1));
#pragma GCC unroll 2
    for (size_t x = U8_LANES; x <= rows->count - 2 * U8_LANES; x += U8_LANES) {
        three right = sorted(column(rows, x + U8_LANES - 1));
        store_at(
            rows->dst[0], x,
            choose(filter, slid(left.a, right.a), slid(left.b, right.b), slid(left.c, right.c)));
        left = right;
    }
}

SIMD_INLINE void second_pass(const ac_stencil_rows *rows, rank filter)
{
    if (!skips_lines(rows, filter)) {
        AC_EACH_VECTOR (x, rows->count, U8_LANES)
            filter_lines(rows, filter, x);
        return;
    }
    filter_lines(rows, filter, 0);
    filter_lines(rows, filter, rows->count - 2 * U8_LANES);
    filter_lines(rows, filter, rows->count - U8_LANES);
}

#define RANK_FILTER(name, filter)                                                                  \
    static void name##_columns(const ac_stencil_rows *restrict rows)                               \
    {                                                                                              \
        first_pass(rows, filter);                                                                  \
    }                                                                                              \
    static void name##_across(const ac_stencil_rows *restrict rows)                                \
    {                                                                                              \
        second_pass(rows, filter);                                                                 \
    }

RANK_FILTER(erode, ERODE)
RANK_FILTER(median, MEDIAN)
RANK_FILTER(dilate, DILATE)

static void suppress(const ac_stencil_rows *restrict rows)
{
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        three own = across(rows->src[1], x, rows->channels);
        vu8 earlier = u8_max(largest(across(rows->src[0], x, rows->channels)), own.a);
        vu8 later = u8_max(largest(across(rows->src[2], x, rows->channels)), own.c);
        store_at(rows->dst[0], x, own.b & (vu8)((own.b >= earlier) & (own.b > later)));
    }
}

SIMD_INLINE vf32 float_at(const ac_stencil_rows *rows, size_t x, int place)
{
    return f32_load((const float *)rows->src[place / 3] + place % 3 * rows->channels + x);
}

static void suppress_f32(const ac_stencil_rows *restrict rows)
{
    AC_EACH_VECTOR (x, rows->count, F32_LANES) {
        vf32 own = float_at(rows, x, 4);
        vs32 kept = (vs32)own;
        AC_UNROLL
        for (int place = 0; place < 4; place++)
            kept &= f32_less_equal(float_at(rows, x, place), own) &
                    f32_less(float_at(rows, x, place + 5), own);
        f32_store((float *)rows->dst[0] + x, (vf32)kept);
    }
}

const ac_filter_kernels AC_SIMD(ac_rank_filters) = {{
    [AC_MEDIAN3X3] = {median_columns, median_across, 3},
    [AC_DILATE] = {dilate_columns, dilate_across, 1},
    [AC_ERODE] = {erode_columns, erode_across, 1},
    [AC_SUPPRESS] = {.across = suppress},
    [AC_SUPPRESS_F32] = {.across = suppress_f32},
}};
