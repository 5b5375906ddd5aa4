#include "ops/math/fft/fft_simd.h"

#include "simd/transpose_f32.h"

/* `count` butterflies side by side. Their inputs are `in_step` apart, and their outputs `count`.
 * Output k is then multiplied by roots[k x turn]. */
typedef struct butterflies {
    vcomplex *in, *out;
    size_t count, in_step;
    const ac_complex *roots;
    size_t turn;
} butterflies;

SIMD_INLINE void put(const butterflies *run, size_t i, size_t k, vcomplex value)
{
    run->out[i + k * run->count] =
        k ? complex_multiply(value, complex_splat(run->roots[k * run->turn])) : value;
}

/* Outputs k and `opposite` are even -+ i x odd. */
SIMD_INLINE void put_pair(const butterflies *run, size_t i, size_t k, size_t opposite,
                          vcomplex even, vcomplex odd)
{
    put(run, i, k, (vcomplex){f32_add(even.re, odd.im), f32_subtract(even.im, odd.re)});
    put(run, i, opposite, (vcomplex){f32_subtract(even.re, odd.im), f32_add(even.im, odd.re)});
}

SIMD_INLINE void radix_2(const butterflies *run)
{
    for (size_t i = 0; i < run->count; i++) {
        vcomplex a = run->in[i], b = run->in[i + run->in_step];
        put(run, i, 0, complex_add(a, b));
        put(run, i, 1, complex_subtract(a, b));
    }
}

SIMD_INLINE void radix_4(const butterflies *run)
{
    for (size_t i = 0, step = run->in_step; i < run->count; i++) {
        vcomplex a = run->in[i], b = run->in[i + step], c = run->in[i + 2 * step],
                 d = run->in[i + 3 * step];
        vcomplex even = complex_add(a, c), odd = complex_add(b, d);
        put(run, i, 0, complex_add(even, odd));
        put(run, i, 2, complex_subtract(even, odd));
        put_pair(run, i, 1, 3, complex_subtract(a, c), complex_subtract(b, d));
    }
}

/* Opposite inputs become their sum and difference, which then need only real factors. */
SIMD_INLINE void radix_odd(const butterflies *run, size_t radix, size_t root_step)
{
    for (size_t i = 0, step = run->in_step; i < run->count; i++) {
        vcomplex *in = run->in + i, total = in[0];
        for (size_t j = 1; j <= radix / 2; j++) {
            vcomplex a = in[j * step], b = in[(radix - j) * step];
            in[j * step] = complex_add(a, b);
            in[(radix - j) * step] = complex_subtract(b, a);
            total = complex_add(total, in[j * step]);
        }
        put(run, i, 0, total);
        for (size_t k = 1; k <= radix / 2; k++) {
            vcomplex even = in[0], odd = {0};
            for (size_t j = 1, power = k; j <= radix / 2; j++) {
                vcomplex root = complex_splat(run->roots[power * root_step]);
                vcomplex sum = in[j * step], difference = in[(radix - j) * step];
                even = (vcomplex){f32_fma(even.re, sum.re, root.re),
                                  f32_fma(even.im, sum.im, root.re)};
                odd = (vcomplex){f32_fma(odd.re, difference.re, root.im),
                                 f32_fma(odd.im, difference.im, root.im)};
                power += power + k < radix ? k : k - radix;
            }
            put_pair(run, i, k, radix - k, even, odd);
        }
    }
}

vcomplex *AC_SIMD(ac_fft_lanes)(const ac_fft *fft, const void *packed, vcomplex *values,
                                vcomplex *spare, size_t columns)
{
    for (size_t left = (size_t)fft->length, done = 1; left > 1;) {
        size_t radix = ac_fft_radix(left), count = done * columns;
        left /= radix;
        for (size_t p = 0; p < left; p++) {
            butterflies run = {values + p * count, spare + p * radix * count, count,
                               left * count,       ac_fft_roots(fft, packed), p * done};
            if (radix == 4)
                radix_4(&run);
            else if (radix == 2)
                radix_2(&run);
            else
                radix_odd(&run, radix, left * done);
        }
        done *= radix;
        vcomplex *result = spare;
        spare = values;
        values = result;
    }
    return values;
}

/* Two vectors of real and imaginary parts become alternating ones. Doing so again and again leads
 * back. */
SIMD_INLINE vcomplex zipped(vcomplex value, int times)
{
    EACH (i, times)
        value = (vcomplex){f32_zip_low(value.re, value.im), f32_zip_high(value.re, value.im)};
    return value;
}

SIMD_INLINE void move_square(float *lines, ptrdiff_t line_step, vf32 *lanes, bool loads)
{
    vf32 square[F32_LANES];
    EACH (i, F32_LANES)
        square[i] = loads ? f32_load(lines + i * line_step) : lanes[i];
    f32_transpose(square);
    EACH (i, F32_LANES) {
        if (loads)
            lanes[i] = square[i];
        else
            f32_store(lines + i * line_step, square[i]);
    }
}

/* Between `count` lines and the lanes. Dense lines, and adjacent complex ones, move as
 * vectors. */
SIMD_INLINE void move_lines(ac_fft_lines lines, vcomplex *lanes, ptrdiff_t length, size_t count,
                            bool is_real, bool loads)
{
    ptrdiff_t i = 0;
    bool is_whole = count >= F32_LANES && !is_real;
    bool is_dense_real = count >= F32_LANES && is_real && lines.value_step == 1;
    for (; is_dense_real && i + F32_LANES <= length; i += F32_LANES) {
        vf32 parts[F32_LANES];
        move_square(lines.data + i, lines.line_step, parts, true);
        EACH (j, F32_LANES)
            lanes[i + j] = (vcomplex){.re = parts[j]};
    }
    for (; is_whole && lines.value_step == 2 && i + F32_LANES / 2 <= length; i += F32_LANES / 2)
        move_square(lines.data + 2 * i, lines.line_step, (vf32 *)(lanes + i), loads);
    for (; is_whole && lines.line_step == 2 && i < length; i++) {
        float *values = lines.data + i * lines.value_step;
        if (loads) {
            lanes[i] = zipped((vcomplex){f32_load(values), f32_load(values + F32_LANES)},
                              __builtin_ctz(F32_LANES));
        } else {
            f32_store(values, zipped(lanes[i], 1).re);
            f32_store(values + F32_LANES, zipped(lanes[i], 1).im);
        }
    }
    for (; i < length; i++) {
        if (loads)
            lanes[i] = (vcomplex){0};
        for (int lane = 0; lane < F32_LANES && lane < (int)count; lane++) {
            float *value = lines.data + i * lines.value_step + lane * lines.line_step;
            if (loads) {
                lanes[i].re[lane] = value[0];
                lanes[i].im[lane] = is_real ? 0 : value[1];
            } else {
                value[0] = lanes[i].re[lane];
                value[1] = lanes[i].im[lane];
            }
        }
    }
}

static ac_fft_lines from_line(ac_fft_lines lines, size_t first)
{
    lines.data += (ptrdiff_t)first * lines.line_step;
    return lines;
}

static void load_lines(const ac_fft_batch *batch, ac_fft_lines lines, size_t first, bool is_real,
                       vcomplex *lanes)
{
    move_lines(from_line(lines, first), lanes, (ptrdiff_t)batch->fft->length, batch->lines - first,
               is_real, true);
}

/* The inverse is the forward transform with the two parts swapped before and after. */
static void swap_parts(vcomplex *values, int64_t length, float scale)
{
    for (int64_t i = 0; i < length; i++)
        values[i] = (vcomplex){f32_multiply(values[i].im, f32_splat(scale)),
                               f32_multiply(values[i].re, f32_splat(scale))};
}

void AC_SIMD(ac_fft_f32)(const ac_fft_batch *batch)
{
    int64_t length = batch->fft->length;
    vcomplex *values = batch->scratch, *spare = values + length;
    for (size_t first = 0; first < batch->lines; first += F32_LANES) {
        load_lines(batch, batch->src, first, batch->is_real, values);
        for (int64_t i = 0; batch->window && i < length; i++)
            values[i] = (vcomplex){f32_multiply(values[i].re, f32_splat(batch->window[i])),
                                   f32_multiply(values[i].im, f32_splat(batch->window[i]))};
        if (batch->inverse)
            swap_parts(values, length, 1);
        if (batch->factors.data) {
            load_lines(batch, batch->factors, first, false, spare);
            for (int64_t i = 0; i < length; i++)
                values[i] = complex_multiply(values[i], spare[i]);
        }
        vcomplex *result = AC_SIMD(ac_fft_lanes)(batch->fft, batch->packed, values, spare, 1);
        if (batch->inverse)
            swap_parts(result, length, 1 / (float)length);
        move_lines(from_line(batch->dst, first), result, (ptrdiff_t)(length - batch->dropped),
                   batch->lines - first, false, false);
    }
}
