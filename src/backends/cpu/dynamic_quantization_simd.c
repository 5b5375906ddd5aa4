#include "backends/cpu/dynamic_quantization.h"
#include "simd/simd.h"

enum { VECTORS = U8_LANES / F32_LANES };

/* The bits of floats are ordered like their magnitudes, with NaN above them all. So the greatest
 * signed integer is the highest value, and with the signs flipped it is the lowest. */
typedef struct extremes {
    vs32 negated, high;
} extremes;

SIMD_INLINE void take_in(extremes *so_far, vf32 values)
{
    so_far->negated = s32_max(so_far->negated, (vs32)f32_negate(values));
    so_far->high = s32_max(so_far->high, (vs32)values);
}

SIMD_INLINE float greatest_of(vs32 bits)
{
    int32_t most = 0;
    for (int lane = 0; lane < F32_LANES; lane++)
        most = bits[lane] > most ? bits[lane] : most;
    return ((vf32)s32_splat(most))[0];
}

static ac_value_range widen(ac_value_range range, const float *values, size_t count)
{
    extremes even = {(vs32)f32_splat(-range.low), (vs32)f32_splat(range.high)}, odd = even;
    size_t done = 0;
    for (; done + U8_LANES <= count; done += U8_LANES)
        EACH (v, VECTORS)
            take_in(v % 2 ? &odd : &even, f32_load(values + done + v * F32_LANES));
    for (; done < count; done += F32_LANES)
        take_in(&even, f32_load_first(values + done, count - done));
    return (ac_value_range){-greatest_of(s32_max(even.negated, odd.negated)),
                            greatest_of(s32_max(even.high, odd.high))};
}

SIMD_INLINE vu8 quantize_vectors(const float *values, size_t count, ac_dynamic_scale by,
                                 bool divides)
{
    const vf32 shifter = f32_splat(0x1.8p23f); /* the low bits of a sum with this are an integer */
    vs32 levels[VECTORS];
    EACH (v, VECTORS) {
        size_t done = (size_t)v * F32_LANES;
        vf32 x = done < count ? f32_load_first(values + done, count - done) : f32_splat(0);
        x = divides ? f32_divide(x, f32_splat(by.scale)) : f32_multiply(x, f32_splat(by.inverse));
        levels[v] = (vs32)((vu32)f32_add(x, shifter) - ((vu32)shifter - (uint32_t)by.zero_point));
    }
    return u8_narrow(s16_narrow(levels[0], levels[1]), s16_narrow(levels[2], levels[3]));
}

SIMD_INLINE void quantize_run(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                              uint8_t flip, bool divides)
{
    for (; count >= U8_LANES; count -= U8_LANES, values += U8_LANES, dst += U8_LANES)
        u8_store(dst, quantize_vectors(values, U8_LANES, by, divides) ^ flip);
    if (count)
        u8_store_first(dst, quantize_vectors(values, count, by, divides) ^ flip, count);
}

static void quantize(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                     uint8_t flip)
{
    if (by.divides)
        quantize_run(dst, values, count, by, flip, true);
    else
        quantize_run(dst, values, count, by, flip, false);
}

const ac_dynamic_kernels AC_SIMD(ac_dynamic_quantizer) = {widen, quantize};
