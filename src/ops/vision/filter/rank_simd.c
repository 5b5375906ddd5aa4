/* The 3x3 filters that only compare. */
#include "ops/vision/filter/filter.h"
#include "simd/simd.h"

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

#define MORPHOLOGY(name, choose)                                                                   \
    static void name##_columns(const ac_stencil_rows *restrict rows)                               \
    {                                                                                              \
        AC_EACH_VECTOR (x, rows->count, U8_LANES)                                                  \
            store_at(rows->lines[0], x, choose(column(rows, x)));                                  \
    }                                                                                              \
    static void name##_across(const ac_stencil_rows *restrict rows)                                \
    {                                                                                              \
        AC_EACH_VECTOR (x, rows->count, U8_LANES)                                                  \
            store_at(rows->dst[0], x, choose(across(rows->lines[0], x, rows->channels)));          \
    }

MORPHOLOGY(dilate, largest)
MORPHOLOGY(erode, smallest)

static void sort_columns(const ac_stencil_rows *restrict rows)
{
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        three values = column(rows, x);
        store_at(rows->lines[0], x, smallest(values));
        store_at(rows->lines[1], x, middle(values));
        store_at(rows->lines[2], x, largest(values));
    }
}

/* With each column sorted, only three of the nine can be the median. */
static void median_across(const ac_stencil_rows *restrict rows)
{
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        three candidates = {largest(across(rows->lines[0], x, rows->channels)),
                            middle(across(rows->lines[1], x, rows->channels)),
                            smallest(across(rows->lines[2], x, rows->channels))};
        store_at(rows->dst[0], x, middle(candidates));
    }
}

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
    [AC_MEDIAN3X3] = {sort_columns, median_across, 3},
    [AC_DILATE] = {dilate_columns, dilate_across, 1},
    [AC_ERODE] = {erode_columns, erode_across, 1},
    [AC_SUPPRESS] = {.across = suppress},
    [AC_SUPPRESS_F32] = {.across = suppress_f32},
}};
