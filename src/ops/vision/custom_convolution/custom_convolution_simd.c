#include "ops/vision/custom_convolution/custom_convolution.h"
#include "simd/fixed_point.h"

/* The 32-bit sums for one vector of bytes. */
typedef struct wide_sums {
    vs32 quarter[4];
} wide_sums;

SIMD_INLINE u16_pair load_tap(const ac_stencil_rows *rows, const struct ac_filter_tap *tap,
                              size_t x)
{
    return u8_load_pair((const uint8_t *)rows->src[tap->row] + tap->offset + x);
}

SIMD_INLINE u16_pair load_line_tap(const ac_stencil_rows *rows, const struct ac_filter_tap *tap,
                                   size_t x)
{
    return u16_load_pair((const uint16_t *)rows->lines[0] + tap->offset + x);
}

SIMD_INLINE u16_pair narrow_sum(const ac_stencil_rows *rows, const ac_filter_taps *taps, size_t x,
                                bool from_line)
{
    u16_pair sum = {0};
    for (const struct ac_filter_tap *tap = taps->of; tap < taps->of + taps->count; tap++) {
        u16_pair values = from_line ? load_line_tap(rows, tap, x) : load_tap(rows, tap, x);
        sum.half[0] += values.half[0] * (uint16_t)tap->weight;
        sum.half[1] += values.half[1] * (uint16_t)tap->weight;
    }
    return sum;
}

SIMD_INLINE wide_sums wide_sum(const ac_stencil_rows *rows, const ac_filter_taps *taps, size_t x,
                               bool from_line)
{
    wide_sums sum = {0};
    for (const struct ac_filter_tap *tap = taps->of; tap < taps->of + taps->count; tap++) {
        u16_pair values = from_line ? (u16_pair){0} : load_tap(rows, tap, x);
        EACH (i, 4) {
            if (from_line)
                sum.quarter[i] += tap->weight * s32_load((const int32_t *)rows->lines[0] +
                                                         tap->offset + x + i * F32_LANES);
            else
                sum.quarter[i] += s16_multiply_half((vs16)values.half[i / 2],
                                                    s16_splat((int16_t)tap->weight), i % 2);
        }
    }
    return sum;
}

SIMD_INLINE vs16 divide_narrow(vu16 sum, const ac_custom_convolution_work *work)
{
    if (work->scale == 1)
        return (vs16)sum;
    vu16 sign = work->has_negative_weights ? (vu16)((vs16)sum >> 15) : u16_splat(0);
    vu16 size = u16_multiply_high((sum ^ sign) - sign, u16_splat(work->multiplier)) >> work->shift;
    return (vs16)((size ^ sign) - sign);
}

/* The estimate errs low, and by less than 1 wherever the quotient does not saturate. */
SIMD_INLINE vs32 divide_wide(vs32 sum, int scale, vf32 reciprocal)
{
    vs32 sign = sum >> 31, size = (sum ^ sign) - sign;
    vs32 quotient = s32_from_f32(f32_multiply(f32_from_s32(size), reciprocal));
    quotient -= size - quotient * scale >= scale;
    return (quotient ^ sign) - sign;
}

SIMD_INLINE void store(const ac_stencil_rows *rows, size_t x, bool as_s16, vs16 low, vs16 high)
{
    if (as_s16)
        u16_store_pair((uint16_t *)rows->dst[0] + x, (u16_pair){{(vu16)low, (vu16)high}});
    else
        u8_store((uint8_t *)rows->dst[0] + x, u8_narrow(low, high));
}

SIMD_INLINE void finish_narrow(const ac_stencil_rows *rows, bool from_line)
{
    const ac_custom_convolution_work *work = rows->params;
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        u16_pair sum = narrow_sum(rows, &work->across, x, from_line);
        store(rows, x, work->writes_s16, divide_narrow(sum.half[0], work),
              divide_narrow(sum.half[1], work));
    }
}

SIMD_INLINE void finish_wide(const ac_stencil_rows *rows, bool from_line)
{
    const ac_custom_convolution_work *work = rows->params;
    vf32 reciprocal = f32_splat((1 - 0x1p-20f) / (float)work->scale);
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        wide_sums sum = wide_sum(rows, &work->across, x, from_line);
        EACH (i, 4)
            sum.quarter[i] = divide_wide(sum.quarter[i], work->scale, reciprocal);
        store(rows, x, work->writes_s16, s16_narrow(sum.quarter[0], sum.quarter[1]),
              s16_narrow(sum.quarter[2], sum.quarter[3]));
    }
}

static void narrow_whole(const ac_stencil_rows *restrict rows)
{
    finish_narrow(rows, false);
}

static void narrow_columns(const ac_stencil_rows *restrict rows)
{
    const ac_custom_convolution_work *work = rows->params;
    AC_EACH_VECTOR (x, rows->count, U8_LANES)
        u16_store_pair((uint16_t *)rows->lines[0] + x, narrow_sum(rows, &work->down, x, false));
}

static void narrow_across(const ac_stencil_rows *restrict rows)
{
    finish_narrow(rows, true);
}

static void wide_whole(const ac_stencil_rows *restrict rows)
{
    finish_wide(rows, false);
}

static void wide_columns(const ac_stencil_rows *restrict rows)
{
    const ac_custom_convolution_work *work = rows->params;
    AC_EACH_VECTOR (x, rows->count, U8_LANES) {
        wide_sums sum = wide_sum(rows, &work->down, x, false);
        EACH (i, 4)
            s32_store((int32_t *)rows->lines[0] + x + i * F32_LANES, sum.quarter[i]);
    }
}

static void wide_across(const ac_stencil_rows *restrict rows)
{
    finish_wide(rows, true);
}

const ac_custom_convolution_kernels AC_SIMD(ac_custom_convolution_table) = {
    .narrow = {narrow_whole, narrow_columns, narrow_across},
    .wide = {wide_whole, wide_columns, wide_across},
};
