/* Quantised depthwise convolution, with its vectors along the channels. */
#include "ops/neural/quantized/product.h"
#include "simd/fixed_point.h"
#include "simd/requantize.h"

/* `count` channels from `first` on, or a vector of them if there are more. */
SIMD_INLINE void convolve(uint8_t *dst, const uint8_t *const *pixels, const ac_depthwise_int8 *work,
                          size_t first, size_t count)
{
    const int32_t *biases = work->packed;
    const float *multipliers = (const float *)(biases + work->width);
    const int16_t *weights = (const int16_t *)(multipliers + work->width) + first;
    vs32 sums[4];
    AC_UNROLL
    for (size_t i = 0; i < 4; i++)
        sums[i] = s32_load(biases + first + i * F32_LANES);

    for (size_t tap = 0; tap < work->taps; tap++, weights += work->width) {
        if (!pixels[tap])
            continue;
        vu8 bytes = u8_load_first(pixels[tap] + first, count) ^ work->flip;
        vs16 values[] = {(vs16)u8_widen_low(bytes) - work->zero_point,
                         (vs16)u8_widen_high(bytes) - work->zero_point};
        AC_UNROLL
        for (size_t i = 0; i < 4; i++) {
            vs16 factors = s16_load(weights + i / 2 * U16_LANES);
            sums[i] =
                s32_add_wrapping(sums[i], s16_multiply_half(values[i / 2], factors, i % 2 != 0));
        }
    }

    AC_UNROLL
    for (size_t i = 0; i < 4; i++)
        sums[i] = s32_requantize(
            sums[i], fixed_multiplier_of(f32_load(multipliers + first + i * F32_LANES)));
    ac_output_range range = work->range;
    u8_store_first(dst + first, u8_from_requantized(sums, range.zero_point, range.low, range.high),
                   count);
}

void AC_SIMD(ac_depthwise_int8_pixel)(uint8_t *dst, const uint8_t *const *pixels,
                                      const ac_depthwise_int8 *work)
{
    const ac_depthwise_int8 own = *work; /* which stores cannot alias */
    size_t first = 0;
    for (; first + U8_LANES <= own.channels; first += U8_LANES)
        convolve(dst, pixels, &own, first, U8_LANES);
    if (first < own.channels)
        convolve(dst, pixels, &own, first, own.channels - first);
}
