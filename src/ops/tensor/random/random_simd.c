/* Threefry, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3". It needs only
 * additions, rotations and exclusive ors, which every instruction set has for whole vectors. */
#include "ops/tensor/random/random.h"
#include "simd/transpose_f32.h"
#include "simd/trigonometry.h"

SIMD_INLINE void threefry(vu32 *a, vu32 *b, uint32_t seed, uint32_t stream)
{
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const uint32_t keys[] = {seed, stream, seed ^ stream ^ 0x1bd11bdau};
    *a += keys[0];
    *b += keys[1];
    EACH (group, 5) {
        EACH (round, 4) {
            int bits = rotations[group % 2 * 4 + round];
            *a += *b;
            *b = (*b << bits | *b >> (32 - bits)) ^ *a;
        }
        *a += keys[(group + 1) % 3];
        *b += keys[(group + 2) % 3] + (uint32_t)group + 1;
    }
}

SIMD_INLINE vf32 fraction_of(vu32 bits)
{
    return f32_multiply(f32_from_s32((vs32)(bits >> 8)), f32_splat(0x1p-24f));
}

/* Box and Muller's transform. */
SIMD_INLINE void make_normal(vf32 *u, vf32 *v)
{
    vf32 logarithm = f32_log(f32_subtract(f32_splat(1), *u));
    vf32 radius = f32_sqrt(f32_abs(f32_add(logarithm, logarithm)));
    f32_turn turn = f32_turn_of(f32_multiply(*v, f32_splat(6.28318531f)));
    *u = f32_multiply(radius, f32_turn_sine(turn, 1));
    *v = f32_multiply(radius, f32_turn_sine(turn, 0));
}

void AC_SIMD(ac_random_f32)(float *dst, size_t count, uint32_t first_pair, uint32_t counter,
                            const ac_random_params *params)
{
    vf32 offset = f32_splat(params->offset), scale = f32_splat(ac_float_or(params->scale, 1));
    for (size_t i = 0; i < count; i += (size_t)2 * F32_LANES) {
        vu32 a = (vu32)s32_lane_numbers() + (first_pair + (uint32_t)(i / 2));
        vu32 b = (vu32){0} + counter;
        threefry(&a, &b, (uint32_t)params->seed, (uint32_t)params->stream);
        vf32 u = fraction_of(a), v = fraction_of(b);
        if (params->distribution == AC_DISTRIBUTION_NORMAL)
            make_normal(&u, &v);
        u = f32_add(offset, f32_multiply(scale, u));
        v = f32_add(offset, f32_multiply(scale, v));
        f32_store_first(dst + i, f32_zip_low(u, v), count - i);
        if (count - i > F32_LANES)
            f32_store_first(dst + i + F32_LANES, f32_zip_high(u, v), count - i - F32_LANES);
    }
}
