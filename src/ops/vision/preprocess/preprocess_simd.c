#include "ops/vision/preprocess/preprocess.h"
#include "simd/weighted_sum.h"

enum { HALF = 1 << (AC_TAP_BITS - 1) };

SIMD_INLINE vu8 blend_vector(const uint8_t *const *rows, const int16_t *weights, int taps, size_t x,
                             size_t count)
{
    vsums sums = sums_splat(HALF);
    for (int tap = 0; tap < taps; tap += 2)
        sums = sums_add_two(sums, u8_load_first(rows[tap] + x, count),
                            u8_load_first(rows[tap + 1] + x, count), weights + tap);
    return SUMS_NARROW(sums, AC_TAP_BITS);
}

static void blend_rows(uint8_t *line, const uint8_t *const *rows, const int16_t *weights, int taps,
                       size_t count)
{
    if (count < U8_LANES) {
        u8_store(line, blend_vector(rows, weights, taps, 0, count));
        return;
    }
    size_t x = 0, last = count - U8_LANES;
    if (taps == 2) {
        const uint8_t *const two[] = {rows[0], rows[1]};
        const int16_t both[] = {weights[0], weights[1]};
        for (; x < last; x += U8_LANES)
            u8_store(line + x, blend_vector(two, both, 2, x, U8_LANES));
    }
    for (; x < last; x += U8_LANES)
        u8_store(line + x, blend_vector(rows, weights, taps, x, U8_LANES));
    u8_store(line + last, blend_vector(rows, weights, taps, last, U8_LANES));
}

/* One gather brings all the channels of a pixel. */
SIMD_INLINE vu32 blend_pixels(const uint8_t *line, int channels, int used, const int32_t *offsets,
                              const int32_t *weights, int taps, size_t stride)
{
    vu32 sums[3] = {0}, pixels = {0};
    for (int tap = 0; tap < taps; tap++) {
        vu32 bytes = u32_gather(line + tap * channels, offsets);
        vu32 weight = (vu32)s32_load(weights + tap * stride);
        EACH (i, used)
            sums[i] += (bytes >> 8 * i & 255) * weight;
    }
    EACH (i, used)
        pixels |= (sums[i] + HALF) >> AC_TAP_BITS << 8 * i;
    return pixels;
}

static void blend_columns(uint32_t *pixels, const uint8_t *line, int channels,
                          const int32_t *offsets, const int32_t *weights, int taps, size_t stride,
                          size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES)
        u32_store(pixels + x,
                  channels == 1
                      ? blend_pixels(line, 1, 1, offsets + x, weights + x, taps, stride)
                      : blend_pixels(line, channels, 3, offsets + x, weights + x, taps, stride));
}

static void normalize(float *dst, const uint8_t *line, size_t count, const ac_normalization *by)
{
    size_t phase = 0;
    for (size_t x = 0; x < count; x += F32_LANES) {
        vf32 pixels = f32_from_s32((vs32)u16_widen_low(u8_load_widened(line + x)));
        pixels = f32_subtract(pixels, f32_load(by->means + phase));
        f32_store_first(dst + x, f32_multiply(pixels, f32_load(by->scales + phase)), count - x);
        phase = phase == 2 * F32_LANES ? 0 : phase + F32_LANES;
    }
}

const ac_preprocess_kernels AC_SIMD(ac_preprocess_table) = {blend_rows, blend_columns, normalize};
