/* The products of F(4,3) with filters that are transformed in registers on the way. Every operand
 * is at a constant distance from one of three pointers: Intel's cores split an indexed one. */
#include "ops/neural/convolution/winograd_simd.h"
#include "simd/transpose_f32.h"

enum { HELD_POINTS = SIMD_REGISTERS == 32 ? 6 : 3 }; /* of a row, whose sums are in registers */
enum { TAPS_STEP = 9 * F32_LANES, SUMS_STEP = AC_LATE_TILES * F32_LANES };
enum { PREFETCHES = F32_LANES > 8 ? 2 : 1 }; /* for each channel, to reach every line */

typedef vf32 row_sums[HELD_POINTS][AC_LATE_TILES];

#if defined(AC_SIMD_NEON) && defined(__aarch64__)
#define LATE_IN_ORDER
#include "ops/neural/convolution/winograd_late_in_order.h"
#else
enum { CAN_CROP = false };
#endif

/* Some channels, whose taps stay in the first cache, of one group of tiles. */
typedef struct part {
    const float *taps, *inputs;
    float *sums;
    size_t channels;
    bool is_first;
    uintptr_t upcoming, upcoming_step;
} part;

/* Multiplies the middle row and the middle column by NEAR, once and for all. */
static void scale_taps(float *taps, size_t channels)
{
    for (; channels > 0; channels--, taps += TAPS_STEP) {
        for (int i = 1; i < 9; i += 2)
            f32_store(taps + i * F32_LANES,
                      f32_multiply(f32_load(taps + i * F32_LANES), f32_splat(NEAR)));
        f32_store(taps + 4 * F32_LANES,
                  f32_multiply(f32_load(taps + 4 * F32_LANES), f32_splat(0.5f)));
#ifdef LATE_IN_ORDER
        mix_outer_taps(taps);
#endif
    }
}

/* Makes each point [channel][tile], so that one load serves several products. */
static void arrange(float *inputs, size_t points)
{
    for (size_t point = 0; point < points; point++, inputs += AC_LATE_POINT_STEP) {
#ifdef LATE_IN_ORDER
        scale_input_point(inputs, point % AC_LATE_POINTS);
#endif
        vf32 zipped[AC_LATE_CHANNELS / F32_LANES][AC_LATE_TILES];
        EACH (i, AC_COUNT(zipped)) {
            EACH (t, 2) {
                const float *first = inputs + t * AC_LATE_CHANNELS + i * F32_LANES;
                vf32 a = f32_load(first), b = f32_load(first + 2 * AC_LATE_CHANNELS);
                zipped[i][t] = f32_zip_low(a, b);
                zipped[i][t + 2] = f32_zip_high(a, b);
            }
        }
        AC_UNROLL
        for (int i = 0; i < AC_LATE_POINT_STEP / F32_LANES; i += 2) {
            const vf32 *pair = zipped[i / AC_LATE_TILES] + i % AC_LATE_TILES;
            f32_store(inputs + i * F32_LANES, f32_zip_low(pair[0], pair[1]));
            f32_store(inputs + (i + 1) * F32_LANES, f32_zip_high(pair[0], pair[1]));
        }
    }
}

#ifdef AC_SIMD_AVX512
/* Ice Lake broadcasts only once a cycle. So one broadcast brings two tiles, in turns along the
 * lanes, and meets the filters both as they are and with their neighbours swapped. */
SIMD_INLINE vf32 swap_neighbours(vf32 values)
{
    return _mm512_permute_ps(values, 0xb1);
}

SIMD_INLINE void add_point(vf32 *sums, vf32 filter, const float *inputs)
{
    vf32 swapped = swap_neighbours(filter);
    AC_UNROLL
    for (int t = 0; t < AC_LATE_TILES; t += 2) {
        double pair;
        memcpy(&pair, inputs + t, sizeof pair);
        vf32 tiles = (vf32)_mm512_set1_pd(pair);
        sums[t] = f32_fma(sums[t], filter, tiles);
        sums[t + 1] = f32_fma(sums[t + 1], swapped, tiles);
        __asm__ volatile("" : "+v"(sums[t]), "+v"(sums[t + 1])); /* or gcc reorders, and spills */
    }
}

static void separate_tiles(float *sums, size_t vectors)
{
    for (; vectors > 0; vectors -= 2, sums += 2 * F32_LANES) {
        vf32 straight = f32_load(sums), crossed = swap_neighbours(f32_load(sums + F32_LANES));
        f32_store(sums, _mm512_mask_blend_ps(0xaaaa, straight, crossed));
        f32_store(sums + F32_LANES, _mm512_mask_blend_ps(0xaaaa, crossed, straight));
    }
}
#elif !defined(LATE_IN_ORDER)
SIMD_INLINE void add_point(vf32 *sums, vf32 filter, const float *inputs)
{
    EACH (t, AC_LATE_TILES)
#ifdef SIMD_HAS_FMA_LANE
        sums[t] = f32_fma_lane(sums[t], filter, f32_load(inputs), t);
#else
        sums[t] = f32_fma(sums[t], filter, f32_splat(inputs[t]));
#endif
}
#endif

#ifndef LATE_IN_ORDER
/* Each pair of points is used up before the next is made, as the sums leave only eight registers.
 */
SIMD_INLINE void add_channel(row_sums sums, const float *taps, const float *inputs, int y,
                             int first, bool is_cropped)
{
    (void)is_cropped;
    static const int order[] = {0, 5, 1, 2, 3, 4};
    vf32 line[3];
    EACH (x, 3) {
        const float *tap = taps + x * F32_LANES;
        vf32 column[] = {f32_load(tap), f32_load(tap + 3 * F32_LANES),
                         f32_load(tap + 6 * F32_LANES)};
        line[x] = f32_held(transform_scaled_tap(column, y));
    }
    EACH (i, LARGEST) {
        int x = order[i] - first;
        if (x >= 0 && x < HELD_POINTS)
            add_point(sums[x], transform_scaled_tap(line, order[i]),
                      inputs + x * AC_LATE_POINT_STEP);
    }
}
#endif

/* Row y of the filter's transform, from point `first` on. */
SIMD_INLINE void multiply_row(part *work, int y, int first, bool is_cropped)
{
    row_sums sums;
    float *out = work->sums + (y * LARGEST + first) * SUMS_STEP;
    EACH (i, HELD_POINTS * AC_LATE_TILES)
        sums[i / AC_LATE_TILES][i % AC_LATE_TILES] =
            work->is_first ? f32_splat(0) : f32_load(out + i * F32_LANES);

    /* From the middle row, x86 reaches all the taps with short offsets. */
    const float *middle = work->taps + 3 * F32_LANES, *end = middle + work->channels * TAPS_STEP;
    const float *inputs = work->inputs + (y * LARGEST + first) * AC_LATE_POINT_STEP;
    for (; middle < end; middle += TAPS_STEP) {
        for (int i = 0; i < PREFETCHES; i++, work->upcoming += work->upcoming_step)
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            __builtin_prefetch((const void *)work->upcoming, 0, 2);
        add_channel(sums, middle - 3 * F32_LANES, inputs, y, first, is_cropped);
        SIMD_ADVANCE(inputs, AC_LATE_TILES);
    }
    EACH (i, HELD_POINTS * AC_LATE_TILES)
        f32_store(out + i * F32_LANES, sums[i / AC_LATE_TILES][i % AC_LATE_TILES]);
}

SIMD_INLINE void multiply_rows(part *work, bool is_cropped)
{
    AC_UNROLL
    for (int first = 0; first < LARGEST; first += HELD_POINTS) {
        EACH (y, LARGEST)
            multiply_row(work, y, first, is_cropped);
    }
}

static void multiply(const ac_late_product *product)
{
    size_t passes = product->groups * AC_LATE_POINTS / HELD_POINTS;
    part work = {.inputs = product->inputs,
                 .upcoming_step = TAPS_STEP * sizeof(float) / (passes * PREFETCHES)};
    for (size_t c = 0; c < product->channels; c += AC_LATE_CHANNELS) {
        work.taps = product->taps + c * TAPS_STEP;
        work.channels = (size_t)ac_min((int64_t)(product->channels - c), AC_LATE_CHANNELS);
        work.is_first = c == 0;
        work.upcoming = (uintptr_t)(work.taps + work.channels * TAPS_STEP);
        for (size_t group = 0; group < product->groups; group++) {
            work.sums = product->sums + group * AC_LATE_POINTS * SUMS_STEP;
            if (CAN_CROP && product->is_cropped)
                multiply_rows(&work, true);
            else
                multiply_rows(&work, false);
            work.inputs += AC_LATE_POINTS * AC_LATE_POINT_STEP;
        }
    }
#ifdef AC_SIMD_AVX512
    separate_tiles(product->sums, product->groups * AC_LATE_POINTS * AC_LATE_TILES);
#endif
}

const ac_late_kernels AC_SIMD(ac_winograd_late) = {scale_taps, arrange, multiply};
