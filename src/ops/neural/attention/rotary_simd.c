#include "ops/neural/attention/floats_simd.h"
#include "ops/neural/attention/rotary.h"
#include "simd/transpose_f32.h"

SIMD_INLINE void rotate_halves(void *dst, const void *src, const void *cosines, const void *sines,
                               const ac_rotation *rotation, bool is_half)
{
    size_t pairs = rotation->rotated / 2, second = rotation->has_angle_per_value ? pairs : 0;
    for (size_t at = 0; at < pairs; at += F32_LANES) {
        size_t count = pairs - at;
        vf32 a = load_floats(src, at, count, is_half);
        vf32 b = load_floats(src, pairs + at, count, is_half);
        vf32 new_a = f32_subtract(f32_multiply(a, load_floats(cosines, at, count, is_half)),
                                  f32_multiply(b, load_floats(sines, at, count, is_half)));
        vf32 new_b = f32_add(f32_multiply(b, load_floats(cosines, second + at, count, is_half)),
                             f32_multiply(a, load_floats(sines, second + at, count, is_half)));
        store_floats(dst, at, new_a, count, is_half);
        store_floats(dst, pairs + at, new_b, count, is_half);
    }
}

/* A value for each lane, from value `at` of the row on. */
SIMD_INLINE vf32 interleaved_angles(const void *table, size_t at, const ac_rotation *rotation,
                                    bool is_half)
{
    size_t count = rotation->rotated - at;
    if (rotation->has_angle_per_value)
        return load_floats(table, at, count, is_half);
    vf32 by_pair = load_floats(table, at / 2, count / 2, is_half);
    return f32_zip_low(by_pair, by_pair);
}

SIMD_INLINE void rotate_neighbours(void *dst, const void *src, const void *cosines,
                                   const void *sines, const ac_rotation *rotation, bool is_half)
{
    for (size_t at = 0; at < rotation->rotated; at += F32_LANES) {
        vf32 own = load_floats(src, at, rotation->rotated - at, is_half);
        vf32 partners = SHUFFLE_QUADS(own, f32_negate(own), 5, 0, 7, 2);
        vf32 turned =
            f32_add(f32_multiply(own, interleaved_angles(cosines, at, rotation, is_half)),
                    f32_multiply(partners, interleaved_angles(sines, at, rotation, is_half)));
        store_floats(dst, at, turned, rotation->rotated - at, is_half);
    }
}

SIMD_INLINE void rotate(void *dst, const void *src, const void *cosines, const void *sines,
                        const ac_rotation *rotation, bool is_half)
{
    if (rotation->is_interleaved)
        rotate_neighbours(dst, src, cosines, sines, rotation, is_half);
    else
        rotate_halves(dst, src, cosines, sines, rotation, is_half);
    size_t bytes = is_half ? sizeof(uint16_t) : sizeof(float), done = rotation->rotated * bytes;
    if (rotation->rotated < rotation->size && dst != src)
        memcpy((char *)dst + done, (const char *)src + done, rotation->size * bytes - done);
}

void AC_SIMD(ac_rotate_row)(void *dst, const void *src, const void *cosines, const void *sines,
                            const ac_rotation *rotation)
{
    const ac_rotation own = *rotation; /* a copy that no store can change */
    if (own.is_half)
        rotate(dst, src, cosines, sines, &own, true);
    else
        rotate(dst, src, cosines, sines, &own, false);
}
