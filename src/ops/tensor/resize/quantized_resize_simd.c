#include "ops/quantized_common/layer_simd.h"
#include "ops/tensor/resize/quantized_resize.h"

enum { BLENDED = F32_LANES > 4 ? 1 : 2 }; /* vectors at a time */

static void vertical(float *dst, const uint8_t *src, size_t count, size_t row_stride,
                     const float *weights, const ac_quantized_resize *own)
{
    ac_byte_code code = own->src;
    size_t taps = (size_t)own->tables[0].taps, weight_step = (size_t)own->tables[0].outputs;
    for (size_t done = 0; done < count; done += U8_LANES) {
        vf32 sums[4] = {0};
        for (size_t tap = 0; tap < taps; tap++) {
            vu8 bytes = u8_load_first(src + tap * row_stride + done, count - done);
            vf32 weight = f32_splat(weights[tap * weight_step]);
            EACH (i, 4)
                sums[i] = f32_add(sums[i],
                                  f32_multiply(f32_from_s32(s32_centered(bytes, code, i)), weight));
        }
        EACH (i, 4)
            f32_store(dst + done + i * F32_LANES, sums[i]);
    }
}

/* What a pixel writes beyond its channels, the next one overwrites. */
static void filter_across(const ac_resize_row *given)
{
    const ac_resize_row row = *given;
    for (size_t x = 0; x < row.outputs; x++) {
        const float *src = row.src + (size_t)row.first[x] * row.channels;
        for (size_t channel = 0; channel < row.channels; channel += F32_LANES) {
            vf32 sum = f32_multiply(f32_load(src + channel), f32_splat(row.weights[x]));
            for (size_t tap = 1; tap < row.taps; tap++)
                sum = f32_add(sum, f32_multiply(f32_load(src + tap * row.channels + channel),
                                                f32_splat(row.weights[tap * row.outputs + x])));
            f32_store(row.dst + x * row.channels + channel, sum);
        }
    }
}

/* Two taps, with a pixel's weights in registers. */
static void blend_across(const ac_resize_row *given)
{
    const ac_resize_row row = *given;
    for (size_t x = 0; x < row.outputs; x++) {
        const float *left = row.src + (size_t)row.first[x] * row.channels;
        const vf32 weights[] = {f32_splat(row.weights[x]), f32_splat(row.weights[row.outputs + x])};
        for (size_t channel = 0; channel < row.channels; channel += BLENDED * F32_LANES) {
            vf32 sums[BLENDED];
            EACH (i, BLENDED) {
                const float *own = left + channel + i * F32_LANES;
                sums[i] = f32_add(f32_multiply(f32_load(own), weights[0]),
                                  f32_multiply(f32_load(own + row.channels), weights[1]));
            }
            EACH (i, BLENDED)
                f32_store(row.dst + x * row.channels + channel + i * F32_LANES, sums[i]);
        }
    }
}

static void horizontal(const ac_resize_row *row)
{
    if (row->taps == 2)
        blend_across(row);
    else
        filter_across(row);
}

static void round_row(uint8_t *dst, const float *values, size_t count,
                      const ac_quantized_resize *own)
{
    ac_byte_code code = own->dst;
    vf32 ratio = f32_splat(own->ratio);
    for (size_t done = 0; done < count; done += U8_LANES) {
        vs32 centered[4];
        EACH (i, 4)
            centered[i] =
                s32_round_for_bytes(f32_multiply(f32_load(values + done + i * F32_LANES), ratio));
        u8_store_first(dst + done, u8_from_centered(centered, code), count - done);
    }
}

const ac_quantized_resize_kernels AC_SIMD(ac_byte_resize) = {vertical, horizontal, round_row};
