/* The transforms of Winograd's F(2,3) and F(4,3), for a vector of channels at a time.
 *
 * F(4,3) interpolates at 0, +-NEAR, +-FAR and infinity, which loses less precision than the usual 1
 * and 2. The filters' scale factors are moved into the output transform, where they are free, and
 * so FAR's filters are NEAR's with the outer taps swapped.
 * tiling.cl must agree. */
#include "ops/neural/convolution/tiling.h"
#include "simd/registers.h"
#include "simd/transpose_f32.h"

#define NEAR 0.70710678f
#define FAR 1.41421356f
#define NEAR_SCALE (-1 / 1.5f)
#define FAR_SCALE (1 / 3.0f)

enum { LARGEST = 6 };

/* a + factor x b */
SIMD_INLINE vf32 plus(vf32 a, float factor, vf32 b)
{
    return f32_fma(a, b, f32_splat(factor));
}

SIMD_INLINE void butterfly(vf32 *out, vf32 even, float factor, vf32 odd)
{
    out[0] = plus(even, factor, odd);
    out[1] = plus(even, -factor, odd);
}

/* In these, `size` is the points along a side: 4 or 6. */
SIMD_INLINE vf32 transform_tap(const vf32 *g, int point, int size)
{
    if (point == 0 || point == size - 1)
        return g[point ? 2 : 0];
    vf32 odd = size == 4 ? g[1] : f32_multiply(g[1], f32_splat(NEAR));
    int outer = point < 3 ? 0 : 2;
    vf32 even = size == 4 ? f32_add(g[0], g[2]) : plus(g[outer], 0.5f, g[2 - outer]);
    return point % 2 ? f32_add(even, odd) : f32_subtract(even, odd);
}

SIMD_INLINE void transform_taps(vf32 *out, const vf32 *g, int size)
{
    AC_UNROLL
    for (int point = 0; point < size; point++)
        out[point] = transform_tap(g, point, size);
}

SIMD_INLINE void transform_pixels(vf32 *out, const vf32 *d, int size)
{
    if (size == 4) {
        out[0] = f32_subtract(d[0], d[2]);
        butterfly(out + 1, d[2], 1, d[1]);
        out[3] = f32_subtract(d[3], d[1]);
        return;
    }
    out[0] = plus(f32_add(d[0], d[4]), -2.5f, d[2]);
    butterfly(out + 1, plus(d[4], -2, d[2]), NEAR, plus(d[3], -2, d[1]));
    butterfly(out + 3, plus(d[4], -0.5f, d[2]), FAR, plus(d[3], -0.5f, d[1]));
    out[5] = plus(f32_add(d[1], d[5]), -2.5f, d[3]);
}

SIMD_INLINE void transform_sums(vf32 *out, const vf32 *m, int size)
{
    vf32 near_even = f32_add(m[1], m[2]), near_odd = f32_subtract(m[1], m[2]);
    if (size == 4) {
        out[0] = plus(m[0], 0.5f, near_even);
        out[1] = plus(m[3], 0.5f, near_odd);
        return;
    }
    vf32 far_even = f32_add(m[3], m[4]), far_odd = f32_subtract(m[3], m[4]);
    out[0] = plus(plus(m[0], NEAR_SCALE, near_even), FAR_SCALE, far_even);
    out[1] = plus(f32_multiply(f32_splat(NEAR_SCALE * NEAR), near_odd), FAR_SCALE * FAR, far_odd);
    out[2] = plus(f32_multiply(f32_splat(NEAR_SCALE / 2), near_even), FAR_SCALE * 2, far_even);
    out[3] = plus(plus(m[5], NEAR_SCALE * NEAR / 2, near_odd), FAR_SCALE * FAR * 2, far_odd);
}

SIMD_INLINE void transform_filter(float *points, size_t point_step, const float *taps, size_t width,
                                  int size)
{
    vf32 columns[3][LARGEST], line[3], row[LARGEST];
    AC_UNROLL
    for (int x = 0; x < 3; x++) {
        AC_UNROLL
        for (int y = 0; y < 3; y++)
            line[y] = f32_load_once(taps + (3 * y + x) * width);
        transform_taps(columns[x], line, size);
    }
    AC_UNROLL
    for (int y = 0; y < size; y++) {
        transform_taps(row, (const vf32[]){columns[0][y], columns[1][y], columns[2][y]}, size);
        AC_UNROLL
        for (int x = 0; x < size; x++) {
            f32_store(points, row[x]);
            SIMD_ADVANCE(points, point_step);
        }
    }
}

SIMD_INLINE void transform_filters(const ac_filter_block *shared, int size)
{
    const ac_filter_block block = *shared;
    for (size_t channel = 0; channel < block.channels; channel++)
        for (size_t x = 0; x < block.width; x += F32_LANES)
            transform_filter(block.points + channel * block.row_step + x, block.point_step,
                             block.taps + channel * 9 * block.width + x, block.width, size);
}

/* `count` is the lanes that exist. Whole tiles need no checks. */
SIMD_INLINE void transform_input_vector(const ac_tile *tile, size_t c, size_t count, int size,
                                        bool is_whole)
{
    vf32 rows[LARGEST][LARGEST], line[LARGEST], column[LARGEST];
    int left = (int)tile->first[1], right = (int)tile->end[1];
    for (int y = 0; y < size; y++) {
        bool is_inside = y >= tile->first[0] && y < tile->end[0];
        ptrdiff_t at =
            (ptrdiff_t)c + (y - (ptrdiff_t)tile->first[0]) * tile->steps[0] - left * tile->steps[1];
        AC_UNROLL
        for (int x = 0; x < size; x++, at += tile->steps[1])
            line[x] = is_whole ? f32_load_once(tile->pixels + at)
                      : is_inside && x >= left && x < right
                          ? f32_load_first(tile->pixels + at, count)
                          : f32_splat(0);
        transform_pixels(rows[y], line, size);
    }
    for (int x = 0; x < size; x++) {
        AC_UNROLL
        for (int y = 0; y < size; y++)
            line[y] = rows[y][x];
        transform_pixels(column, line, size);
        AC_UNROLL
        for (int y = 0; y < size; y++)
            f32_store(tile->points + (y * size + x) * tile->point_step + c, column[y]);
    }
}

SIMD_INLINE void transform_input(const ac_tile *shared, int size)
{
    const ac_tile tile = *shared; /* a copy that no store can change */
    bool is_whole = tile.end[0] - tile.first[0] == size && tile.end[1] - tile.first[1] == size;
    for (size_t c = 0; c < tile.channels; c += F32_LANES) {
        if (c + F32_LANES > tile.channels)
            transform_input_vector(&tile, c, tile.channels - c, size, false);
        else if (is_whole)
            transform_input_vector(&tile, c, F32_LANES, size, true);
        else
            transform_input_vector(&tile, c, F32_LANES, size, false);
    }
}

SIMD_INLINE void transform_output_vector(const ac_tile *tile, size_t c, size_t count, int size,
                                         bool is_whole)
{
    vf32 columns[LARGEST][LARGEST - 2], line[LARGEST], row[LARGEST - 2];
    for (int x = 0; x < size; x++) {
        AC_UNROLL
        for (int y = 0; y < size; y++)
            line[y] = f32_load_once(tile->points + (y * size + x) * tile->point_step + c);
        transform_sums(columns[x], line, size);
    }
    vf32 low = f32_splat(tile->low), high = f32_splat(tile->high), bias = f32_load(tile->bias + c);
    for (int y = 0; y < (is_whole ? size - 2 : tile->end[0]); y++) {
        AC_UNROLL
        for (int x = 0; x < size; x++)
            line[x] = columns[x][y];
        transform_sums(row, line, size);
        AC_UNROLL
        for (int x = 0; x < size - 2; x++) {
            if (!is_whole && x >= tile->end[1])
                break;
            vf32 sum = f32_add(row[x], bias);
            ptrdiff_t at = y * tile->residual_steps[0] + x * tile->residual_steps[1];
            if (tile->residual)
                sum = f32_add(sum, f32_load_first(tile->residual + at + c, count));
            f32_store_first(tile->pixels + y * tile->steps[0] + x * tile->steps[1] + c,
                            f32_clamp(sum, low, high), count);
        }
    }
}

SIMD_INLINE void transform_output(const ac_tile *shared, int size)
{
    const ac_tile tile = *shared;
    bool is_whole = tile.end[0] == size - 2 && tile.end[1] == size - 2;
    for (size_t c = 0; c < tile.channels; c += F32_LANES) {
        if (is_whole && c + F32_LANES <= tile.channels)
            transform_output_vector(&tile, c, F32_LANES, size, true);
        else
            transform_output_vector(&tile, c, tile.channels - c, size, false);
    }
}

/* A late product keeps the sums of so many points of a row in registers, and goes through the
 * channels in parts whose taps stay in the first cache. */
enum { LATE_POINTS = SIMD_REGISTERS == 32 ? 6 : 3, LATE_CHANNELS = 32, LATE_TAPS = 9 * F32_LANES };
enum { LATE_PREFETCHES = F32_LANES > 8 ? 2 : 1 }; /* for each channel, to reach every line */

typedef struct late_part {
    const float *taps, *inputs[AC_LATE_TILES];
    float *sums;
    size_t channels, tile_step, input_step, sums_step;
    bool is_first;
    uintptr_t upcoming, upcoming_step;
} late_part;

#ifdef SIMD_HAS_FMA_LANE
/* Transposes each square of four tiles and four channels, so that one load serves four products.
 * Tiles that do not exist repeat the first. */
static void arrange_late(float *inputs, size_t tiles, size_t tile_step, size_t input_step)
{
    for (int point = 0; point < LARGEST * LARGEST; point++) {
        for (size_t tile = 0; tile < tiles; tile += AC_LATE_TILES) {
            float *first = inputs + point * input_step + tile * tile_step;
            for (size_t c = 0; c < tile_step; c += F32_LANES) {
                vf32 square[F32_LANES];
                AC_UNROLL
                for (size_t t = 0; t < F32_LANES; t++)
                    square[t] = f32_load(first + (tile + t < tiles ? t : 0) * tile_step + c);
                f32_transpose(square);
                AC_UNROLL
                for (size_t t = 0; t < F32_LANES; t++)
                    f32_store(first + t * tile_step + c, square[t]);
            }
        }
    }
}

/* The products of channel c, from the point at `start` on. Each pair of points is used up before
 * the next is made, as the sums leave only eight registers. */
SIMD_INLINE void add_late_products(vf32 (*sums)[AC_LATE_TILES], const late_part *part,
                                   const vf32 *line, int first, size_t start, size_t c)
{
    static const int order[] = {0, 5, 1, 2, 3, 4};
    size_t offset = (c % F32_LANES * part->tile_step + (c - c % F32_LANES)) * sizeof(float);
    SIMD_FORGET(offset);
    AC_UNROLL
    for (int i = 0; i < LARGEST; i++) {
        int x = order[i] - first;
        if (x < 0 || x >= LATE_POINTS)
            continue;
        vf32 filter = transform_tap(line, order[i], LARGEST);
        vf32 tiles = f32_load(ac_advance(part->inputs[0] + start + x * part->input_step, offset));
        AC_UNROLL
        for (int t = 0; t < AC_LATE_TILES; t++)
            sums[x][t] = f32_fma_lane(sums[x][t], filter, tiles, t);
    }
}
#else
#define arrange_late NULL

SIMD_INLINE void add_late_products(vf32 (*sums)[AC_LATE_TILES], const late_part *part,
                                   const vf32 *line, int first, size_t start, size_t c)
{
    vf32 row[LARGEST];
    transform_taps(row, line, LARGEST);
    size_t at = start + c;
    AC_UNROLL
    for (int x = 0; x < LATE_POINTS; x++) {
        AC_UNROLL
        for (int t = 0; t < AC_LATE_TILES; t++)
            sums[x][t] = f32_fma_scalar(sums[x][t], row[first + x], part->inputs[t] + at);
        SIMD_ADVANCE(at, part->input_step);
    }
}
#endif

/* Row y of the filter's transform, from point `first` on. Edge rows are one row of taps. */
SIMD_INLINE void multiply_late_row(late_part *part, int y, int first, bool is_edge)
{
    vf32 sums[LATE_POINTS][AC_LATE_TILES], line[3];
    float *out = part->sums + (y * LARGEST + first) * part->sums_step;
    AC_UNROLL
    for (int x = 0; x < LATE_POINTS; x++)
        AC_UNROLL
    for (int t = 0; t < AC_LATE_TILES; t++)
        sums[x][t] =
            part->is_first ? f32_splat(0) : f32_load(out + x * part->sums_step + t * F32_LANES);

    const float *taps = part->taps + 3 * F32_LANES; /* the middle row */
    ptrdiff_t outer = y < 3 ? -3 * F32_LANES : 3 * F32_LANES;
    float factor = y % 2 ? NEAR : -NEAR;
    size_t start = (y * LARGEST + first) * part->input_step;
    for (size_t c = 0; c < part->channels; c++, taps += LATE_TAPS) {
        for (int i = 0; i < LATE_PREFETCHES; i++, part->upcoming += part->upcoming_step)
            __builtin_prefetch((const void *)part->upcoming, 0,
                               2); // NOLINT(performance-no-int-to-ptr)
        AC_UNROLL
        for (int x = 0; x < 3; x++) {
            const float *middle = taps + x * F32_LANES;
            line[x] = f32_load_once(middle + outer);
            if (!is_edge)
                line[x] =
                    plus(plus(line[x], factor, f32_load(middle)), 0.5f, f32_load(middle - outer));
        }
        add_late_products(sums, part, line, first, start, c);
    }
    AC_UNROLL
    for (int x = 0; x < LATE_POINTS; x++)
        AC_UNROLL
    for (int t = 0; t < AC_LATE_TILES; t++)
        f32_store(out + x * part->sums_step + t * F32_LANES, sums[x][t]);
}

SIMD_INLINE void multiply_late_rows(late_part *part)
{
    AC_UNROLL
    for (int first = 0; first < LARGEST; first += LATE_POINTS) {
        for (int y = 1; y < LARGEST - 1; y++)
            multiply_late_row(part, y, first, false);
        for (int y = 0; y < LARGEST; y += LARGEST - 1)
            multiply_late_row(part, y, first, true);
    }
}

static void multiply_late(const ac_late_product *product)
{
    size_t passes =
        (product->tiles + AC_LATE_TILES - 1) / AC_LATE_TILES * LARGEST * LARGEST / LATE_POINTS;
    for (size_t c = 0; c < product->channels; c += LATE_CHANNELS) {
        late_part part = {
            .taps = product->taps + c * LATE_TAPS,
            .channels =
                product->channels - c < LATE_CHANNELS ? product->channels - c : LATE_CHANNELS,
            .tile_step = product->tile_step,
            .input_step = product->input_step,
            .sums_step = product->sums_step,
            .is_first = c == 0,
            .upcoming_step = LATE_TAPS * sizeof(float) / (passes * LATE_PREFETCHES),
        };
        part.upcoming = (uintptr_t)(part.taps + part.channels * LATE_TAPS);
        for (size_t tile = 0; tile < product->tiles; tile += AC_LATE_TILES) {
            AC_UNROLL
            for (size_t t = 0; t < AC_LATE_TILES; t++)
                part.inputs[t] = product->inputs +
                                 (tile + t < product->tiles ? tile + t : tile) * part.tile_step + c;
            part.sums = product->sums + tile * F32_LANES;
            multiply_late_rows(&part);
        }
    }
}

const ac_late_kernels AC_SIMD(ac_winograd_late) = {arrange_late, multiply_late};

#define DEFINE_TRANSFORMS(outputs)                                                                 \
    static void filters_##outputs(const ac_filter_block *block)                                    \
    {                                                                                              \
        transform_filters(block, (outputs) + 2);                                                   \
    }                                                                                              \
    static void input_##outputs(const ac_tile *tile)                                               \
    {                                                                                              \
        transform_input(tile, (outputs) + 2);                                                      \
    }                                                                                              \
    static void output_##outputs(const ac_tile *tile)                                              \
    {                                                                                              \
        transform_output(tile, (outputs) + 2);                                                     \
    }

DEFINE_TRANSFORMS(2)
DEFINE_TRANSFORMS(4)

const ac_transform_kernels AC_SIMD(ac_winograd_2) = {filters_2, input_2, output_2};
const ac_transform_kernels AC_SIMD(ac_winograd_4) = {filters_4, input_4, output_4};
