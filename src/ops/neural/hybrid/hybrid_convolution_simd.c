#include <math.h>

#include "ops/neural/hybrid/hybrid_convolution.h"
#include "simd/requantize.h"

enum { MOST_VECTORS = SIMD_REGISTERS == 32 ? 4 : 2 };

typedef enum result { SUMS, FLOATS, CLAMPED, PLUS_RESIDUAL } result;

/* Goes down the pixels, with the terms of a few vectors of channels in registers. Each has `count`
 * lanes. */
SIMD_INLINE void finish_vectors(const ac_hybrid_ending *ending, size_t first, int vectors,
                                size_t count, result kind)
{
    vs32 offsets[MOST_VECTORS];
    vf32 multipliers[MOST_VECTORS] = {0}, bias[MOST_VECTORS] = {0};
    EACH (v, vectors) {
        size_t c = first + (size_t)v * F32_LANES;
        offsets[v] = s32_load_first(ending->offsets + c, count);
        if (kind != SUMS) {
            multipliers[v] = f32_load_first(ending->multipliers + c, count);
            bias[v] = f32_load_first(ending->bias + c, count);
        }
    }
    const vf32 low = f32_splat(ending->low), high = f32_splat(ending->high);
    for (size_t pixel = 0; pixel < ending->pixels; pixel++) {
        int32_t *sums = (int32_t *)ac_advance(ending->sums, pixel * ending->stride) + first;
        vf32 values[MOST_VECTORS];
        EACH (v, vectors)
            values[v] =
                (vf32)s32_add_wrapping(s32_load_first(sums + v * F32_LANES, count), offsets[v]);
        EACH (v, vectors * (kind != SUMS))
            values[v] =
                f32_add(f32_multiply(f32_from_s32((vs32)values[v]), multipliers[v]), bias[v]);
        EACH (v, vectors * (kind == PLUS_RESIDUAL)) {
            const float *residual = ac_advance(ending->residual, pixel * ending->residual_stride);
            values[v] = f32_add(values[v], f32_load_first(residual + first + v * F32_LANES, count));
        }
        EACH (v, vectors)
            s32_store_first(sums + v * F32_LANES,
                            (vs32)(kind >= CLAMPED ? f32_clamp(values[v], low, high) : values[v]),
                            count);
    }
}

/* A few pixels at a time, since rows that are a power of two long share few sets of the cache. */
SIMD_INLINE void finish_as(const ac_hybrid_ending *whole, result kind)
{
    enum { PIXELS = 8, STEP = MOST_VECTORS * F32_LANES };
    ac_hybrid_ending part = *whole; /* a copy that no store can change */
    const size_t pixels = whole->pixels, most = part.channels > 2 * STEP ? PIXELS : pixels;
    for (size_t done = 0; done < pixels; done += most) {
        part.pixels = pixels - done < most ? pixels - done : most;
        size_t c = 0;
        for (; c + STEP <= part.channels; c += STEP)
            finish_vectors(&part, c, MOST_VECTORS, F32_LANES, kind);
        for (; c + F32_LANES <= part.channels; c += F32_LANES)
            finish_vectors(&part, c, 1, F32_LANES, kind);
        if (c < part.channels)
            finish_vectors(&part, c, 1, part.channels - c, kind);
        part.sums = ac_advance(part.sums, part.pixels * part.stride);
        if (kind == PLUS_RESIDUAL)
            part.residual = ac_advance(part.residual, part.pixels * part.residual_stride);
    }
}

static void finish(const ac_hybrid_ending *ending)
{
    if (!ending->multipliers)
        finish_as(ending, SUMS);
    else if (ending->residual)
        finish_as(ending, PLUS_RESIDUAL);
    else if (ending->low > -INFINITY || ending->high < INFINITY)
        finish_as(ending, CLAMPED);
    else
        finish_as(ending, FLOATS);
}

static void centre(int32_t *sums, const int32_t *zero_points, const int32_t *windows,
                   bool windows_differ, size_t count)
{
    for (size_t c = 0; c < count; c += F32_LANES) {
        size_t left = count - c;
        vs32 own = windows_differ ? s32_load_first(windows + c, left) : s32_splat(*windows);
        vu32 excess = (vu32)s32_load_first(zero_points + c, left) * (vu32)own;
        s32_store_first(sums + c, (vs32)((vu32)s32_load_first(sums + c, left) - excess), left);
    }
}

static uint32_t sum_bytes(const uint8_t *bytes, size_t count, uint8_t flip)
{
    vu32 lanes = {0};
    size_t done = 0;
    for (; done + U8_LANES <= count; done += U8_LANES) {
        vu8 some = u8_load(bytes + done) ^ flip;
        vu16 pairs = u8_widen_low(some) + u8_widen_high(some);
        lanes += u16_widen_low(pairs) + u16_widen_high(pairs);
    }
    uint32_t sum = 0;
    EACH (i, F32_LANES)
        sum += lanes[i];
    for (; done < count; done++)
        sum += bytes[done] ^ flip;
    return sum;
}

const ac_hybrid_convolution_kernels AC_SIMD(ac_hybrid_convolvers) = {finish, centre, sum_bytes};
