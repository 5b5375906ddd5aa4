#include "ops/neural/convolution/narrow_groups.h"
#include "simd/registers.h"

enum { PIXELS = SIMD_REGISTERS == 32 ? 7 : 5 };

/* The lane that is `places` further round its group. */
SIMD_INLINE vs32 lanes_ahead(int group, int places)
{
    vs32 lanes = s32_lane_numbers();
    return (lanes & -group) | ((lanes + places) & (group - 1));
}

/* With four lanes a group is a pair, and is only ever turned by one. */
SIMD_INLINE vf32 turned(vf32 values, vs32 lanes)
{
#if defined(AC_SIMD_AVX512)
    return _mm512_permutexvar_ps((x86_integers)lanes, values);
#elif defined(AC_SIMD_AVX2)
    return _mm256_permutevar8x32_ps(values, (x86_integers)lanes);
#else
    (void)lanes;
    return F32_SHUFFLE(values, values, 1, 0, 3, 2);
#endif
}

SIMD_INLINE void convolve_vector(const ac_narrow_tile *tile, const float *packed, size_t c)
{
    vf32 even[PIXELS] = {0}, odd[PIXELS] = {0};
    const float *weights = packed + F32_LANES;
    for (int done = 0; done < tile->group; done += 2) {
        AC_UNROLL
        for (int i = 0; F32_LANES > 4 && done && i < PIXELS; i++) {
            even[i] = turned(even[i], lanes_ahead(tile->group, 2));
            odd[i] = turned(odd[i], lanes_ahead(tile->group, 2));
        }
        for (size_t tap = 0; tap < tile->taps; tap++, weights += 2 * F32_LANES) {
            vf32 for_even = f32_load(weights), for_odd = f32_load(weights + F32_LANES);
            EACH (i, PIXELS) {
                vf32 value = f32_load_once(tile->pixels[tap * PIXELS + i] + c);
                even[i] = f32_fma(even[i], value, for_even);
                odd[i] = f32_fma(odd[i], value, for_odd);
            }
        }
    }
    EACH (i, PIXELS) {
        if ((size_t)i >= tile->count)
            continue; /* with a break, clang copies every sum in the loop above */
        vf32 sum = f32_add(even[i], turned(odd[i], lanes_ahead(tile->group, 1)));
        sum = f32_add(sum, f32_load(packed));
        if (tile->residual)
            sum = f32_add(sum, f32_load(tile->residual + i * tile->residual_step + c));
        f32_store(tile->dst + i * tile->dst_step + c,
                  f32_clamp(sum, f32_splat(tile->low), f32_splat(tile->high)));
    }
}

static void convolve(const ac_narrow_tile *shared)
{
    const ac_narrow_tile tile = *shared; /* a copy that no store can change */
    size_t last = tile.channels - F32_LANES, vectors = 1 + tile.taps * (size_t)tile.group;
    for (size_t c = 0; c < tile.channels; c += F32_LANES)
        convolve_vector(&tile, tile.packed + c * vectors, c < last ? c : last);
}

const ac_narrow_kernel AC_SIMD(ac_narrow_groups_f32) = {convolve, F32_LANES, PIXELS};
