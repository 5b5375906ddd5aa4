#include "ops/neural/convolution/direct.h"
#include "simd/registers.h"

enum { MOST_VECTORS = SIMD_REGISTERS / 8, MOST_PIXELS = AC_DIRECT_OVERRUN };

#ifdef SIMD_HAS_FMA_LANE
enum { SUMS = SIMD_REGISTERS == 32 ? 20 : 8 };
#else
enum { SUMS = SIMD_REGISTERS * 3 / 4 };
#endif

typedef vf32 tile_sums[MOST_PIXELS][MOST_VECTORS];

#if defined(AC_SIMD_NEON) && defined(__aarch64__)
typedef vf32 in_order_sum;
#define IN_ORDER_PRODUCT "fmla %0.4s, %1.4s, %2.s"
#define IN_ORDER_LANES 1
#include "backends/cpu/product/in_order.h"
#endif

SIMD_INLINE void add_step(tile_sums sums, const float *const *src, ptrdiff_t offset,
                          const float *taps, int pixels, int vectors)
{
    vf32 weights[MOST_VECTORS];
    EACH (v, vectors)
        weights[v] = f32_load(taps + v * F32_LANES);
    EACH (i, pixels) {
        EACH (v, vectors)
            sums[i][v] = f32_fma_scalar(sums[i][v], weights[v], src[i] + offset);
    }
}

/* For tiles with a residual, or that lack pixels or lanes. */
static void finish_slowly(const ac_direct_row *row, size_t x, size_t pixels, float *sums)
{
    vf32 low = f32_splat(row->low), high = f32_splat(row->high);
    size_t columns = (size_t)row->panel.columns, end = x + pixels;
    for (; x < end && x < row->pixels; x++, sums += row->panel.width) {
        const float *residual = row->residual ? row->residual + x * row->residual_steps[0] : NULL;
        bool is_dense = residual && row->residual_steps[1] == 1;
        for (size_t c = 0; residual && !is_dense && c < columns; c++)
            sums[c] += residual[c * row->residual_steps[1]];
        for (size_t c = 0; c < columns; c += F32_LANES) {
            vf32 sum = f32_load(sums + c);
            if (is_dense)
                sum = f32_add(sum, f32_load_first(residual + c, columns - c));
            f32_store_first(row->dst + x * row->dst_step + c, f32_clamp(sum, low, high),
                            columns - c);
        }
    }
}

SIMD_INLINE void compute_tile(const ac_direct_row *row, size_t x, int pixels, int vectors,
                              ac_core_kind core)
{
    tile_sums sums;
    const float *src[MOST_PIXELS];
    EACH (i, pixels) {
        src[i] = row->src + (x + i) * row->src_step;
        EACH (v, vectors)
            sums[i][v] = f32_load((const float *)row->panel.bias + v * F32_LANES);
    }
    const float *taps = row->panel.rows;
#ifdef IN_ORDER_LANES
    if (core != AC_CORE_OUT_OF_ORDER) {
        in_order_turn turn = {.b = (const uint8_t *)taps, .offsets = row->offsets};
        EACH (i, pixels)
            turn.a[i] = (const uint8_t *)src[i];
        take_turns(sums, &turn, row->depth, NULL, pixels, vectors, core);
    }
#endif
    for (size_t k = 0; core == AC_CORE_OUT_OF_ORDER && k < row->depth;
         k++, taps += vectors * F32_LANES)
        add_step(sums, src, row->offsets[k], taps, pixels, vectors);

    size_t last_lanes = (size_t)row->panel.columns - (vectors - 1) * F32_LANES;
    if (row->residual || x + pixels > row->pixels ||
        (!SIMD_MASKS_TAILS && last_lanes < F32_LANES)) {
        float spilled[SUMS * F32_LANES];
        EACH (i, pixels * vectors)
            f32_store(spilled + i * F32_LANES, sums[i / vectors][i % vectors]);
        finish_slowly(row, x, (size_t)pixels, spilled);
        return;
    }
    vf32 low = f32_splat(row->low), high = f32_splat(row->high);
    float *dst = row->dst + x * row->dst_step;
    size_t step = row->dst_step;
    EACH (i, pixels * vectors)
        f32_store_first(dst + i / vectors * step + i % vectors * F32_LANES,
                        f32_clamp(sums[i / vectors][i % vectors], low, high),
                        SIMD_MASKS_TAILS && i % vectors == vectors - 1 ? last_lanes : F32_LANES);
}

SIMD_INLINE void compute_row(const ac_direct_row *row, int vectors, ac_core_kind core)
{
    const int pixels = SUMS / vectors < MOST_PIXELS ? SUMS / vectors : MOST_PIXELS;
    for (size_t x = 0; x < row->pixels; x += pixels)
        compute_tile(row, x, pixels, vectors, core);
}

SIMD_INLINE void compute_wide_row(const ac_direct_row *row, int64_t vectors, ac_core_kind core)
{
    if (vectors == MOST_VECTORS)
        compute_row(row, MOST_VECTORS, core);
    else if (MOST_VECTORS > 3 && vectors == 3)
        compute_row(row, MOST_VECTORS - 1, core);
    else
        compute_row(row, 2, core);
}

void AC_SIMD(ac_direct_f32)(const ac_direct_row *row)
{
    int64_t vectors = row->panel.width / F32_LANES;
    if (vectors == 1)
        compute_row(row, 1, AC_CORE_OUT_OF_ORDER);
#ifdef IN_ORDER_LANES
    else if (row->core == AC_CORE_A53 && row->depth)
        compute_wide_row(row, vectors, AC_CORE_A53);
    else if (row->core == AC_CORE_A55 && row->depth)
        compute_wide_row(row, vectors, AC_CORE_A55);
#endif
    else
        compute_wide_row(row, vectors, AC_CORE_OUT_OF_ORDER);
}
