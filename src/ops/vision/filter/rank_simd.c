/* The 3x3 filters that only compare. */
#include "ops/vision/filter/filter.h"
#include "simd/registers.h"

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

SIMD_INLINE vu8 load_once(const uint8_t *pixels)
{
    return (vu8)f32_held((vf32)u8_load(pixels));
}

/* A block sorts each pixel with its left and right neighbours once, for three rows of dst. Two such
 * rows also share the comparisons of the source rows that they have in common. */
SIMD_INLINE void filter_block_at(const ac_rank_block *block, rank filter, size_t x, size_t left,
                                 size_t right)
{
    three rows[AC_RANK_ROWS + 2];
    EACH (y, AC_RANK_ROWS + 2) {
        const uint8_t *src = block->src[y];
        rows[y] =
            sorted((three){load_once(src + left), load_once(src + x), load_once(src + right)});
        if (y < 2)
            continue;
        three p = rows[y % 2 ? y - 2 : y - 1], q = rows[y % 2 ? y - 1 : y];
        three own = rows[y % 2 ? y : y - 2];
        u8_store(block->dst[y - 2] + x, choose(filter, (three){p.a, q.a, own.a},
                                               (three){p.b, q.b, own.b}, (three){p.c, q.c, own.c}));
    }
}

SIMD_INLINE void filter_block(const ac_rank_block *shared, rank filter)
{
    const ac_rank_block block = *shared; /* a copy that no store can change */
    size_t step = block.channels, mirror = block.reflects ? step : 0;
    size_t end = block.count - U8_LANES, last = end - step;

    /* In these two only the outermost pixel comes out right, and the rest is written again. */
    const size_t edges[2][3] = {{0, mirror, step}, {end, last, end - mirror}};
    for (int i = 0; i < 2; i++)
        filter_block_at(&block, filter, edges[i][0], edges[i][1], edges[i][2]);

    /* Stores are aligned with the row from the second on. */
    for (size_t x = step, next = U8_LANES;; x = next < last ? next : last, next += U8_LANES) {
        filter_block_at(&block, filter, x, x - step, x + step);
        if (x == last)
            break;
    }
}

#define RANK_FILTER(name, filter)                                                                  \
    static void name##_columns(const ac_stencil_rows *restrict rows)                               \
    {                                                                                              \
        AC_EACH_VECTOR (x, rows->count, U8_LANES)                                                  \
            fill_lines(rows, filter, x);                                                           \
    }                                                                                              \
    static void name##_across(const ac_stencil_rows *restrict rows)                                \
    {                                                                                              \
        AC_EACH_VECTOR (x, rows->count, U8_LANES)                                                  \
            filter_lines(rows, filter, x);                                                         \
    }                                                                                              \
    static void name##_block(const ac_rank_block *block)                                           \
    {                                                                                              \
        filter_block(block, filter);                                                               \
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
        EACH (place, 4)
            kept &= f32_less_equal(float_at(rows, x, place), own) &
                    f32_less(float_at(rows, x, place + 5), own);
        f32_store((float *)rows->dst[0] + x, (vf32)kept);
    }
}

const ac_filter_kernels AC_SIMD(ac_rank_filters) = {{
    [AC_MEDIAN3X3] = {median_columns, median_across, 3, .block = median_block},
    [AC_DILATE] = {dilate_columns, dilate_across, 1, .block = dilate_block},
    [AC_ERODE] = {erode_columns, erode_across, 1, .block = erode_block},
    [AC_SUPPRESS] = {.across = suppress},
    [AC_SUPPRESS_F32] = {.across = suppress_f32},
}};
