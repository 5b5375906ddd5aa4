/* The transforms of FFT convolution, for a vector of channels at a time. Pixels are real, so the
 * left half of a spectrum is enough. */
#include "ops/math/fft/fft_simd.h"
#include "ops/neural/convolution/tiling.h"

/* A few taps need no fast transform. The scale of the inverse is included. */
static void transform_filter(const ac_filter_block *block, const float *taps, float *points)
{
    const ac_tiling *tiling = block->tiling;
    const ac_window *window = &tiling->window;
    const ac_complex *roots[] = {ac_fft_roots(&tiling->fft[0], block->tables),
                                 ac_fft_roots(&tiling->fft[1], block->tables)};
    size_t height = (size_t)tiling->input[0], width = (size_t)tiling->input[1];
    vf32 scale = f32_splat(1 / (float)(height * width));
    vcomplex rows[AC_FOURIER_MOST_REACH];
    for (size_t u = 0; u <= width / 2; u++) {
        const float *tap = taps;
        for (int y = 0; y < window->size[0]; y++) {
            rows[y] = (vcomplex){0};
            for (int x = 0; x < window->size[1]; x++, tap += block->width) {
                vcomplex root =
                    complex_splat(roots[1][u * x * (size_t)window->dilation[1] % width]);
                vf32 weight = f32_multiply(f32_load(tap), scale);
                rows[y] = (vcomplex){f32_fma(rows[y].re, weight, root.re),
                                     f32_fma(rows[y].im, weight, root.im)};
            }
        }
        for (size_t v = 0; v < height; v++) {
            vcomplex sum = {0};
            for (int y = 0; y < window->size[0]; y++)
                sum = complex_add(
                    sum, complex_multiply(
                             rows[y], complex_splat(
                                          roots[0][v * y * (size_t)window->dilation[0] % height])));
            float *point = points + (v * (width / 2 + 1) + u) * block->point_step;
            f32_store(point, sum.re);
            f32_store(point + tiling->channels * block->row_step, sum.im);
        }
    }
}

static void transform_filters(const ac_filter_block *block)
{
    size_t taps = (size_t)(block->tiling->window.size[0] * block->tiling->window.size[1]);
    for (size_t channel = 0; channel < block->channels; channel++)
        for (size_t x = 0; x < block->width; x += F32_LANES)
            transform_filter(block, block->taps + channel * taps * block->width + x,
                             (float *)block->points + channel * block->row_step + x);
}

/* Scratch memory is two spectra, and then two lines. */
static vcomplex *line_of(const ac_tile *tile)
{
    return (vcomplex *)tile->scratch + 2 * tile->tiling->points;
}

static const vcomplex *transform_line(const ac_tile *tile)
{
    const ac_fft *fft = &tile->tiling->fft[1];
    return AC_SIMD(ac_fft_lanes)(fft, tile->tables, line_of(tile), line_of(tile) + fft->length, 1);
}

static const vcomplex *transform_columns(const ac_tile *tile)
{
    const ac_tiling *tiling = tile->tiling;
    vcomplex *spectrum = tile->scratch;
    return AC_SIMD(ac_fft_lanes)(&tiling->fft[0], tile->tables, spectrum, spectrum + tiling->points,
                                 (size_t)tiling->input[1] / 2 + 1);
}

static void transform_input(const ac_tile *tile)
{
    const ac_tiling *tiling = tile->tiling;
    size_t width = (size_t)tiling->input[1], half = width / 2 + 1;
    vcomplex *rows = tile->scratch, *line = line_of(tile);
    for (size_t c = 0; c < tile->channels; c += F32_LANES) {
        size_t count = tile->channels - c;
        memset(rows, 0, (size_t)tiling->points * sizeof *rows);
        for (int64_t y = tile->first[0]; y < tile->end[0]; y++) {
            const float *pixels =
                (const float *)tile->pixels + (y - tile->first[0]) * tile->steps[0] + c;
            memset(line, 0, width * sizeof *line);
            for (int64_t x = tile->first[1]; x < tile->end[1]; x++)
                line[x].re = f32_load_first(pixels + (x - tile->first[1]) * tile->steps[1], count);
            memcpy(rows + y * half, transform_line(tile), half * sizeof *line);
        }
        const vcomplex *spectrum = transform_columns(tile);
        for (int64_t i = 0; i < tiling->points; i++) {
            float *point = (float *)tile->points + i * tile->point_step + c;
            f32_store_first(point, spectrum[i].re, count);
            f32_store_first(point + tile->channels, spectrum[i].im, count);
            f32_store_first(point + tile->row_step, spectrum[i].im, count);
            f32_store_first(point + tile->row_step + tile->channels, f32_negate(spectrum[i].re),
                            count);
        }
    }
}

static void store_row(const ac_tile *tile, const vcomplex *row, int64_t y, size_t c)
{
    vf32 low = f32_splat(tile->low), high = f32_splat(tile->high),
         bias = f32_load((const float *)tile->bias + c);
    for (int64_t x = 0; x < tile->end[1]; x++) {
        vf32 sum = f32_add(row[x * tile->tiling->window.stride[1]].re, bias);
        int64_t at = y * tile->residual_steps[0] + x * tile->residual_steps[1];
        if (tile->residual)
            sum = f32_add(
                sum, f32_load_first((const float *)tile->residual + at + c, tile->channels - c));
        f32_store_first((float *)tile->pixels + y * tile->steps[0] + x * tile->steps[1] + c,
                        f32_clamp(sum, low, high), tile->channels - c);
    }
}

/* The result is real, so it is also the forward transform of the conjugates. */
static bool transform_output(const ac_tile *tile)
{
    const ac_tiling *tiling = tile->tiling;
    size_t width = (size_t)tiling->input[1], half = width / 2 + 1;
    vcomplex *spectrum = tile->scratch, *line = line_of(tile);
    for (size_t c = 0; c < tile->channels; c += F32_LANES) {
        for (int64_t i = 0; i < tiling->points; i++) {
            const float *point = (const float *)tile->points + i * tile->point_step + c;
            spectrum[i] = (vcomplex){f32_load(point), f32_negate(f32_load(point + tile->row_step))};
        }
        const vcomplex *rows = transform_columns(tile);
        for (int64_t y = 0; y < tile->end[0]; y++) {
            memcpy(line, rows + y * tiling->window.stride[0] * half, half * sizeof *line);
            for (size_t x = half; x < width; x++)
                line[x] = (vcomplex){line[width - x].re, f32_negate(line[width - x].im)};
            store_row(tile, transform_line(tile), y, c);
        }
    }
    return true;
}

const ac_transform_kernels AC_SIMD(ac_fourier) = {transform_filters, transform_input,
                                                  transform_output};
