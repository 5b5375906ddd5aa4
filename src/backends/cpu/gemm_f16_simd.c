/* The register tiles of the matrix product in half arithmetic. */
#include "backends/cpu/gemm_f16.h"
#include "simd/f16.h"

#include <math.h>

/* A panel of one vector needs taller tiles to keep the multipliers busy. */
enum { TILE_ROWS = 5, TALL_ROWS = 8, TILE_VECTORS = AC_GEMM_F16_PANEL / F16_LANES };

typedef vf16 tile_sums[TALL_ROWS][TILE_VECTORS];

typedef struct tile {
    int rows, vectors; /* constants */
    size_t first;      /* row */
} tile;

#define EACH_SUM(t)                                                                                \
    AC_UNROLL                                                                                      \
    for (int r = 0; r < (t).rows; r++)                                                             \
        AC_UNROLL                                                                                  \
    for (int v = 0; v < (t).vectors; v++)

/* `steps` of the depth: one, or as many as there are lanes. */
SIMD_INLINE void add_steps(tile_sums sums, tile t, const uint16_t *const *a, size_t k,
                           const uint16_t *b, int steps)
{
    vf16 a_values[TALL_ROWS];
    AC_UNROLL
    for (int r = 0; r < t.rows; r++)
        a_values[r] = steps == 1 ? (vf16)vld1q_dup_u16(a[r] + k) : f16_load(a[r] + k);
    AC_UNROLL
    for (int i = 0; i < steps * t.vectors; i++) {
        int v = i % t.vectors;
        vf16 b_values = f16_load(b + i * F16_LANES);
        AC_UNROLL
        for (int r = 0; r < t.rows; r++)
            sums[r][v] = f16_fma_lane(sums[r][v], b_values, a_values[r], i / t.vectors);
    }
}

/* Adds the run to those before it in F32. After the last, the sums are the scaled totals. */
SIMD_INLINE void add_to_totals(tile_sums sums, tile t, const ac_gemm_f16_run *run, bool is_first,
                               bool is_last)
{
    float *totals = run->totals + t.first * t.vectors * F16_LANES;
    vf32 scale = f32_splat(run->scale);
    EACH_SUM (t) {
        float *own = totals + (r * t.vectors + v) * F16_LANES;
        vf32 low = f16_widen_low(sums[r][v]), high = f16_widen_high(sums[r][v]);
        if (!is_first) {
            low += f32_load(own);
            high += f32_load(own + F32_LANES);
        }
        if (is_last) {
            sums[r][v] = f16_narrow(low * scale, high * scale);
        } else {
            f32_store(own, low);
            f32_store(own + F32_LANES, high);
        }
    }
}

SIMD_INLINE void finish(tile_sums sums, tile t, const ac_gemm_f16_run *run)
{
    if (run->addend) {
        const uint16_t *addend = run->addend + t.first * run->addend_stride;
        EACH_SUM (t)
            sums[r][v] += f16_load(addend + r * run->addend_stride + v * F16_LANES);
    }
    if (run->low != -INFINITY) {
        EACH_SUM (t)
            sums[r][v] = vmaxq_f16(sums[r][v], f16_splat(run->low));
    }
    if (run->high != INFINITY) {
        EACH_SUM (t)
            sums[r][v] = vminq_f16(sums[r][v], f16_splat(run->high));
    }
    uint16_t *dst = run->dst + t.first * run->dst_stride;
    EACH_SUM (t)
        f16_store(dst + r * run->dst_stride + v * F16_LANES, sums[r][v]);
}

SIMD_INLINE void multiply_tile(const ac_gemm_f16_run *run, size_t first, int rows, int vectors)
{
    static const uint16_t zeros[AC_GEMM_F16_PANEL];
    const tile t = {.rows = rows, .vectors = vectors, .first = first};
    tile_sums sums;
    EACH_SUM (t)
        sums[r][v] = f16_load((run->bias ? run->bias : zeros) + v * F16_LANES);

    const size_t width = (size_t)vectors * F16_LANES, end = run->offset + run->length;
    const uint16_t *b = run->panel;
    for (size_t segment = 0; segment < run->segments; segment++) {
        const uint16_t *a[TALL_ROWS];
        AC_UNROLL
        for (int r = 0; r < rows; r++)
            a[r] = run->pointers[segment * run->rows + first + r];
        size_t k = run->offset;
        for (; k + F16_LANES <= end; k += F16_LANES, b += F16_LANES * width)
            add_steps(sums, t, a, k, b, F16_LANES);
        for (; k < end; k++, b += width)
            add_steps(sums, t, a, k, b, 1);
    }

    if (!run->is_last && run->bias)
        add_to_totals(sums, t, run, true, false);
    else if (!run->is_last)
        add_to_totals(sums, t, run, false, false);
    else if (!run->bias)
        add_to_totals(sums, t, run, false, true);
    else if (run->scale != 1)
        add_to_totals(sums, t, run, true, true);
    if (run->is_last)
        finish(sums, t, run);
}

SIMD_INLINE void multiply_rows(const ac_gemm_f16_run *shared, int vectors)
{
    const ac_gemm_f16_run run = *shared; /* a copy that no store can change */
    const int rows = vectors == 1 ? TALL_ROWS : TILE_ROWS;
    size_t row = 0;
    for (; row + rows <= run.rows; row += rows)
        multiply_tile(&run, row, rows, vectors);
    for (; row + 2 <= run.rows; row += 2)
        multiply_tile(&run, row, 2, vectors);
    if (row < run.rows)
        multiply_tile(&run, row, 1, vectors);
}

void AC_SIMD(ac_gemm_f16_multiply)(const ac_gemm_f16_run *run)
{
    switch (run->width / F16_LANES) {
    case 1: multiply_rows(run, 1); break;
    case 2: multiply_rows(run, 2); break;
    case 3: multiply_rows(run, 3); break;
    default: multiply_rows(run, TILE_VECTORS);
    }
}
