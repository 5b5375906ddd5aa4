/* Separable filters: one pass down the columns into 16-bit lines, and one across them. */
#include "ops/vision/filter/filter.h"
#include "ops/vision/filter/linear_weights.h"

#if defined(AC_SIMD_NEON) && defined(__aarch64__)
#include "ops/vision/filter/linear_blocks.h"
#define DEFINE_BLOCK(name, ...)                                                                    \
    static void name##_block(const ac_linear_block *restrict block)                                \
    {                                                                                              \
        filter_block(block, __VA_ARGS__);                                                          \
    }
#define BLOCK(name) .linear_block = name##_block
#else
#define DEFINE_BLOCK(name, ...)
#define BLOCK(name) .linear_block = NULL
#endif

SIMD_INLINE void load_column(u16_pair *taps, const ac_stencil_rows *rows, size_t x, int radius)
{
    AC_UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] = u8_load_pair((const uint8_t *)rows->src[i] + x);
}

SIMD_INLINE void load_across(u16_pair *taps, const ac_stencil_rows *rows, int line, size_t x,
                             int radius)
{
    AC_UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] = u16_load_pair((const uint16_t *)rows->lines[line] + i * rows->channels + x);
}

/* One pass reads the image and the other writes dst, and each also asks for what the next needs, so
 * that memory never idles. With narrower vectors, arithmetic is the limit. */
SIMD_INLINE void prefetch(const void *row, size_t x, size_t value_size)
{
    for (size_t byte = 0; U8_LANES >= 32 && byte < U8_LANES * value_size; byte += AC_ALIGNMENT)
        __builtin_prefetch(ac_advance(row, x * value_size + byte), 0, 2);
}

SIMD_INLINE void weigh_columns(const ac_stencil_rows *rows, int line, weights w, size_t dst_size)
{
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        prefetch(rows->dst[line], x, dst_size);
        u16_pair taps[MAX_TAPS];
        load_column(taps, rows, x, w.radius);
        u16_store_pair((uint16_t *)rows->lines[line] + x, weigh(taps, w));
    }
}

SIMD_INLINE void smooth_across(const ac_stencil_rows *rows, weights w, vu8 (*divide)(u16_pair))
{
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        prefetch(rows->upcoming, x, sizeof(uint8_t));
        u16_pair taps[MAX_TAPS];
        load_across(taps, rows, 0, x, w.radius);
        u8_store((uint8_t *)rows->dst[0] + x, divide(weigh(taps, w)));
    }
}

SIMD_INLINE vu8 by_9(u16_pair sum)
{
    enum { NINTH = (1 << 15) / 9 + 1 }; /* exact up to 9 x 255 */
    vs16 low = s16_scale((vs16)sum.half[0], NINTH), high = s16_scale((vs16)sum.half[1], NINTH);
    return u8_narrow_shifted((u16_pair){{(vu16)low, (vu16)high}}, 0);
}

SIMD_INLINE vu8 by_16(u16_pair sum)
{
    return u8_narrow_shifted(sum, 4);
}

SIMD_INLINE vu8 by_256(u16_pair sum)
{
    return u8_narrow_shifted(sum, 8);
}

#define SMOOTHING(name, w, divide)                                                                 \
    static void name##_columns(const ac_stencil_rows *restrict rows)                               \
    {                                                                                              \
        weigh_columns(rows, 0, w, sizeof(uint8_t));                                                \
    }                                                                                              \
    static void name##_across(const ac_stencil_rows *restrict rows)                                \
    {                                                                                              \
        smooth_across(rows, w, divide);                                                            \
    }

SMOOTHING(box, BOX, by_9)
SMOOTHING(gaussian3, BINOMIAL3, by_16)
SMOOTHING(gaussian5, BINOMIAL5, by_256)

/* Line 0 is for dx, and line 1 for dy. */
SIMD_INLINE void gradient_columns(const ac_stencil_rows *rows, weights smooth, weights slope)
{
    if (!rows->dst[1]) {
        weigh_columns(rows, 0, smooth, sizeof(int16_t));
    } else if (!rows->dst[0]) {
        weigh_columns(rows, 1, slope, sizeof(int16_t));
    } else {
        AC_EACH_VECTOR (x, rows->count, U8_LANES) {
            prefetch(rows->dst[0], x, sizeof(int16_t));
            prefetch(rows->dst[1], x, sizeof(int16_t));
            u16_pair taps[MAX_TAPS];
            load_column(taps, rows, x, smooth.radius);
            u16_store_pair((uint16_t *)rows->lines[0] + x, weigh(taps, smooth));
            u16_store_pair((uint16_t *)rows->lines[1] + x, weigh(taps, slope));
        }
    }
}

typedef void gradient_store(void *dst, size_t x, const u16_pair *taps, weights w);

SIMD_INLINE void gradient_across(const ac_stencil_rows *rows, int axis, weights w,
                                 gradient_store *store)
{
    if (!rows->dst[axis])
        return;
    void *dst = rows->dst[axis];
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        prefetch(rows->upcoming, x, sizeof(uint8_t));
        u16_pair taps[MAX_TAPS];
        load_across(taps, rows, axis, x, w.radius);
        store(dst, x, taps, w);
    }
}

SIMD_INLINE void store_s16(void *dst, size_t x, const u16_pair *taps, weights w)
{
    u16_store_pair((uint16_t *)dst + x, weigh(taps, w));
}

SIMD_INLINE vs32 weigh_quarter(const u16_pair *taps, weights w, int quarter)
{
    vs32 sum = {0};
    AC_UNROLL
    for (int distance = w.radius; distance >= w.odd; distance--)
        sum += s16_multiply_half((vs16)fold(taps, quarter / 2, w, distance),
                                 s16_splat((int16_t)w.of[distance]), quarter % 2);
    return sum;
}

SIMD_INLINE void store_s32(void *dst, size_t x, const u16_pair *taps, weights w)
{
    EACH (quarter, 4)
        s32_store((int32_t *)dst + x + quarter * F32_LANES, weigh_quarter(taps, w, quarter));
}

SIMD_INLINE vs32 sixteenth(vs32 value)
{
    return (value + 7 + (value >> 4 & 1)) >> 4;
}

SIMD_INLINE void store_sixteenths(void *dst, size_t x, const u16_pair *taps, weights w)
{
    EACH (half, 2)
        s16_store((int16_t *)dst + x + half * U16_LANES,
                  s16_narrow(sixteenth(weigh_quarter(taps, w, 2 * half)),
                             sixteenth(weigh_quarter(taps, w, 2 * half + 1))));
}

#define GRADIENT_ACROSS(name, smooth, slope, store)                                                \
    static void name##_across(const ac_stencil_rows *restrict rows)                                \
    {                                                                                              \
        gradient_across(rows, 0, slope, store);                                                    \
        gradient_across(rows, 1, smooth, store);                                                   \
    }

#define GRADIENT(name, smooth, slope, store)                                                       \
    static void name##_columns(const ac_stencil_rows *restrict rows)                               \
    {                                                                                              \
        gradient_columns(rows, smooth, slope);                                                     \
    }                                                                                              \
    GRADIENT_ACROSS(name, smooth, slope, store)

GRADIENT(derivative, MIDDLE, SLOPE3, store_s16)
GRADIENT(scharr, SCHARR, SLOPE3, store_s16)
GRADIENT(sobel3, BINOMIAL3, SLOPE3, store_s16)
GRADIENT(sobel5, BINOMIAL5, SLOPE5, store_s16)
GRADIENT(sobel7, BINOMIAL7, SLOPE7, store_s32)
GRADIENT_ACROSS(sixteenths, BINOMIAL7, SLOPE7, store_sixteenths)

DEFINE_BLOCK(box, BOX, BOX, by_9)
DEFINE_BLOCK(gaussian3, BINOMIAL3, BINOMIAL3, by_16)
DEFINE_BLOCK(gaussian5, BINOMIAL5, BINOMIAL5, by_256)
DEFINE_BLOCK(derivative, MIDDLE, SLOPE3, NULL)
DEFINE_BLOCK(scharr, SCHARR, SLOPE3, NULL)
DEFINE_BLOCK(sobel3, BINOMIAL3, SLOPE3, NULL)

#define SMOOTHING_TABLE(name, filter)                                                              \
    const ac_filter_kernels AC_SIMD(ac_##name##_filters) = {                                       \
        {[filter] = {name##_columns, name##_across, 1, BLOCK(name)}}}

SMOOTHING_TABLE(box, AC_BOX3X3);
SMOOTHING_TABLE(gaussian3, AC_GAUSSIAN3X3);
SMOOTHING_TABLE(gaussian5, AC_GAUSSIAN5X5);

const ac_filter_kernels AC_SIMD(ac_gradient_filters) = {{
    [AC_DERIVATIVE] = {derivative_columns, derivative_across, 2, BLOCK(derivative)},
    [AC_SCHARR3X3] = {scharr_columns, scharr_across, 2, BLOCK(scharr)},
    [AC_SOBEL3X3] = {sobel3_columns, sobel3_across, 2, BLOCK(sobel3)},
    [AC_SOBEL5X5] = {sobel5_columns, sobel5_across, .line_count = 2},
    [AC_SOBEL7X7] = {sobel7_columns, sobel7_across, .line_count = 2},
    [AC_SOBEL7X7_SIXTEENTHS] = {sobel7_columns, sixteenths_across, .line_count = 2},
}};
