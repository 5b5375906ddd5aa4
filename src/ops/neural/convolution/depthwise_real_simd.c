#include "ops/neural/convolution/depthwise.h"
#include "simd/real.h"

enum { TILE = 7, SHORT_TILE = AC_DEPTHWISE_SHORTEST_LINE, VECTORS = 4 };
enum { RUN_PIXELS = SIMD_REGISTERS == 32 ? 3 : 1 };
enum { LONGEST_SPAN = 2 * TILE + AC_DEPTHWISE_WIDEST };

/* A core that issues in order would wait for each input, and only AArch64 has registers to spare.
 */
#ifdef __aarch64__
enum { LOADS_AHEAD = 2 };
#else
enum { LOADS_AHEAD = 0 };
#endif

/* `count` is the lanes of each vector. The pixels share the loads of their weights. */
SIMD_INLINE void sum_vectors(const ac_depthwise_run *run, size_t pixel, size_t c, int pixels,
                             int vectors, size_t count)
{
    vreal sums[RUN_PIXELS][VECTORS], values[RUN_PIXELS][VECTORS], weights[VECTORS];
    EACH (i, pixels * vectors) {
        size_t at = c + i % vectors * REAL_LANES, x = pixel + i / vectors;
        vreal sum = real_load_first((const real *)run->bias + at, count);
        if (run->residual)
            sum = real_add(
                sum,
                real_load_first((const real *)run->residual + x * run->residual_step + at, count));
        sums[i / vectors][i % vectors] = sum;
    }
    for (ptrdiff_t y = 0; y < (ptrdiff_t)run->taps[0]; y++) {
        for (ptrdiff_t x = 0; x < (ptrdiff_t)run->taps[1]; x++) {
            const real *src = (const real *)run->src + pixel * run->src_step + c +
                              (y * run->src_steps[0] + x * run->src_steps[1]);
            ptrdiff_t tap = (ptrdiff_t)c + y * run->weight_steps[0] + x * run->weight_steps[1];
            EACH (v, vectors)
                weights[v] = run->weights
                                 ? real_load((const real *)run->weights + tap + v * REAL_LANES)
                                 : real_splat(1);
            EACH (i, pixels * vectors)
                values[i / vectors][i % vectors] = f32_pinned(real_load_first(
                    src + i / vectors * run->src_step + i % vectors * REAL_LANES, count));
            EACH (p, pixels) {
                EACH (v, vectors)
                    sums[p][v] = real_fma_in_place(sums[p][v], values[p][v], weights[v]);
            }
        }
    }
    vreal low = real_splat(run->low), high = real_splat(run->high);
    EACH (p, pixels) {
        real *dst = (real *)run->dst + (pixel + p) * run->dst_step + c;
        EACH (v, vectors)
            real_store_first(dst + v * REAL_LANES, real_clamp(sums[p][v], low, high), count);
    }
}

SIMD_INLINE void sum_pixels(const ac_depthwise_run *run, size_t pixel, int pixels)
{
    size_t c = 0;
    for (; c + VECTORS * REAL_LANES <= run->channels; c += VECTORS * REAL_LANES)
        sum_vectors(run, pixel, c, pixels, VECTORS, REAL_LANES);
    for (; c < run->channels; c += REAL_LANES)
        sum_vectors(run, pixel, c, pixels, 1, run->channels - c);
}

static void sum_inside(const ac_depthwise_run *shared)
{
    const ac_depthwise_run run = *shared; /* a copy that no store can change */
    size_t pixel = 0;
    for (; RUN_PIXELS > 1 && pixel + RUN_PIXELS <= run.pixels; pixel += RUN_PIXELS)
        sum_pixels(&run, pixel, RUN_PIXELS);
    for (; pixel < run.pixels; pixel++)
        sum_pixels(&run, pixel, 1);
}

/* Constants of a line's kernel, and where a tile of it lies. */
typedef struct tile {
    int rows, pixels, size, stride;
    ptrdiff_t x, column; /* of its first pixel, and of that pixel's first tap */
} tile;

/* One row of the input, for `rows` of the output; each meets the row of the kernel above the
 * last's. The weights and the sums stay in registers, and an input is loaded once for all that it
 * reaches. */
SIMD_INLINE void add_row(vreal (*sums)[TILE], int rows, const ac_depthwise_run *run, tile at,
                         uintptr_t src, const real *taps)
{
    static const real zeros[REAL_LANES];
    const int span = (at.pixels - 1) * at.stride + at.size;
    vreal weights[2][AC_DEPTHWISE_WIDEST];
    EACH (n, rows * at.size)
        weights[n / at.size][n % at.size] =
            real_load_once(taps + (n % at.size - n / at.size * at.size) * REAL_LANES);
    simd_walk columns = {src, src, run->src_steps[1] * sizeof(real)};
    vreal values[LONGEST_SPAN];
    EACH (next, span + LOADS_AHEAD) {
        if (next < span) {
            uintptr_t address = simd_walk_to(&columns, next);
            if (next < at.size / 2 || next >= span - at.size / 2) {
                bool is_padding = (size_t)(at.column + next) >= (size_t)run->width;
                address = is_padding ? (uintptr_t)zeros : address;
                SIMD_FORGET(address); /* which makes that a selection, and not a branch */
            }
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            values[next] = real_load_once((const real *)address);
        }
        const int i = next - LOADS_AHEAD;
        if (next < span)
            values[next] = f32_pinned(values[next]);
        EACH (n, rows * at.size) {
            int row = n / at.size, k = n % at.size, pixel = (i - k) / at.stride;
            if (i < k || (i - k) % at.stride != 0 || pixel >= at.pixels)
                continue;
            vreal sum = real_fma_in_place(sums[row][pixel], values[i], weights[row][k]);
            sums[row][pixel] = at.rows == 1 ? f32_held(sum) : sum; /* two rows have no loop */
        }
    }
}

SIMD_INLINE void finish_row(vreal *sums, const ac_depthwise_run *run, tile at, int row, size_t c)
{
    if (run->residual) {
        const real *residual = (const real *)run->residual + row * run->residual_row_step +
                               at.x * run->residual_step + c;
        EACH (i, at.pixels) {
            sums[i] = real_add(sums[i], real_load(residual));
            SIMD_ADVANCE(residual, run->residual_step);
        }
    }
    if (run->clamps) {
        EACH (i, at.pixels)
            sums[i] = real_clamp(sums[i], real_splat(run->low), real_splat(run->high));
    }
    real *dst = (real *)run->dst + row * run->dst_row_step + at.x * run->dst_step + c;
    EACH (i, at.pixels) {
        real_store(dst, sums[i]);
        SIMD_ADVANCE(dst, run->dst_step);
    }
}

SIMD_INLINE void sum_tile(const ac_depthwise_run *run, tile at)
{
    uintptr_t first = (uintptr_t)run->src + at.column * run->src_steps[1] * sizeof(real);
    uintptr_t step = run->src_steps[0] * sizeof(real);
    size_t last = run->channels - REAL_LANES; /* the last vector may overlap the one before */
    const int row_step = at.size * REAL_LANES;
    for (size_t next = 0, block = 0; next < run->channels;
         next += REAL_LANES, block += run->block_step) {
        size_t c = next < last ? next : last;
        vreal sums[2][TILE], bias = real_load_once((const real *)run->bias + block);
        EACH (i, at.rows * at.pixels)
            sums[i / at.pixels][i % at.pixels] = f32_pinned(bias);
        const real *weights = (const real *)run->weights + block;
        uintptr_t src = first + c * sizeof(real);
        if (at.rows == 2) {
            AC_UNROLL
            for (int y = 0; y <= at.size; y++)
                add_row(sums + (y == at.size), y > 0 && y < at.size ? 2 : 1, run, at,
                        src + y * step, weights + (y - (y == at.size)) * row_step);
            EACH (i, at.pixels)
                f32_settle(sums[1][i]);
        }
        for (size_t y = 0; at.rows == 1 && y < run->taps[0]; y++)
            add_row(sums, 1, run, at, src + y * step, weights + y * row_step);
        EACH (row, at.rows)
            finish_row(sums[row], run, at, row, c);
    }
}

/* The last tile may overlap the one before. */
SIMD_INLINE void sum_line(const ac_depthwise_run *shared, int rows, int size, int stride)
{
    const ac_depthwise_run run = *shared; /* a copy that no store can change */
    ptrdiff_t pixels = (ptrdiff_t)run.pixels;
    for (ptrdiff_t done = 0; done < pixels;) {
        bool is_short = pixels < TILE || pixels - done <= SHORT_TILE;
        done += is_short ? SHORT_TILE : TILE;
        ptrdiff_t x = (done < pixels ? done : pixels) - (is_short ? SHORT_TILE : TILE);
        if (is_short)
            sum_tile(&run, (tile){rows, SHORT_TILE, size, stride, x, run.origin + x * stride});
        else
            sum_tile(&run, (tile){rows, TILE, size, stride, x, run.origin + x * stride});
    }
}

#define DEFINE_LINE(size, stride)                                                                  \
    static void line_##size##_##stride(const ac_depthwise_run *run)                                \
    {                                                                                              \
        sum_line(run, 1, size, stride);                                                            \
    }

DEFINE_LINE(1, 1)
DEFINE_LINE(3, 1)
DEFINE_LINE(3, 2)
DEFINE_LINE(5, 1)
DEFINE_LINE(5, 2)
DEFINE_LINE(7, 1)

static void two_lines(const ac_depthwise_run *run)
{
    sum_line(run, 2, 3, 1);
}

const ac_depthwise_kernels AC_REAL(ac_depthwise) = {
    .inside = sum_inside,
    .line = {[1] = {NULL, line_1_1},
             [3] = {NULL, line_3_1, line_3_2},
             [5] = {NULL, line_5_1, line_5_2},
             [7] = {NULL, line_7_1}},
    .two_lines = SIMD_REGISTERS == 32 ? two_lines : NULL,
    .lanes = REAL_LANES,
};
