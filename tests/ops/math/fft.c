#include "harness/sweep.h"
#include "ops/math/complex/angle.h"

#include <complex.h>
#include <math.h>

/* The definition, along one axis. */
static double complex *transform(const double complex *values, ac_list shape, int axis,
                                 bool inverse)
{
    int64_t length = shape.values[axis], step = 1, count = 1;
    for (int each = 0; each < shape.count; each++) {
        count *= shape.values[each];
        step *= each > axis ? shape.values[each] : 1;
    }
    double complex *roots = test_allocate((size_t)length * sizeof *roots);
    double complex *sums = test_allocate((size_t)count * sizeof *sums);
    for (int64_t k = 0; k < length; k++)
        roots[k] = cexp((inverse ? 2 : -2) * M_PI * I * (double)k / (double)length) /
                   (inverse ? (double)length : 1);
    for (int64_t i = 0; i < count; i++)
        for (int64_t n = 0, k = i / step % length; n < length; n++)
            sums[i] += values[i + (n - k) * step] * roots[n * k % length];
    return sums;
}

static void expect_transform(sweep *s, ac_list shape, ac_list axes, bool inverse)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, shape);
    int channels = info.channels = sweep_one_in(s, 4) ? 1 : 2;
    const float *src = sweep_input(s, info)->values;
    info.channels = 2;
    array *dst = sweep_output(s, info);
    double complex *values = test_allocate((size_t)dst->count / 2 * sizeof *values);
    for (int64_t i = 0; i < dst->count / 2; i++)
        values[i] = channels == 1 ? src[i] : src[2 * i] + I * src[2 * i + 1];
    for (int i = 0; i < axes.count; i++)
        values = transform(values, shape, (int)axes.values[i], inverse);
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, i % 2 ? cimag(values[i / 2]) : creal(values[i / 2]));
    s->tolerance = 2e-6;
    s->implementation = "stockham";
}

SWEEP(fft1d, 60, ac_fft1d_configure(in[0], out[0], params, function))
{
    ac_fft1d_params *params = sweep_params(s, sizeof *params);
    params->inverse = sweep_one_in(s, 2);
    int others = sweep_int(s, 1, s->small ? 6 : 36), length = sweep_length(s);
    if (s->number % 10 == 4) {
        others = 1;
        length = s->small ? 256 : (const int[]){256, 1024, 960, 1001, 3 * 331, 625}[s->number / 10];
    }
    bool is_first = sweep_one_in(s, 3);
    params->axis = is_first ? AC_LIST(-2) : (ac_list){0};
    expect_transform(s, is_first ? AC_LIST(length, others) : AC_LIST(others, length),
                     AC_LIST(!is_first), params->inverse);
}

SWEEP(fft2d, 24, ac_fft2d_configure(in[0], out[0], params, function))
{
    ac_fft2d_params *params = sweep_params(s, sizeof *params);
    params->inverse = sweep_one_in(s, 2);
    ac_list shape = {.count = 3, .values[2] = 1 + sweep_length(s) / (s->small ? 6 : 1)};
    shape.values[0] = sweep_int(s, 1, 3);
    shape.values[1] = sweep_int(s, 1, s->small ? 9 : 20);
    params->axes = sweep_one_in(s, 3) ? AC_LIST(0, 2) : (ac_list){0};
    expect_transform(s, shape, params->axes.count ? params->axes : AC_LIST(1, 2), params->inverse);
}

TEST(fft_says_what_it_cannot_transform)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(4, 4)), NULL);
    ac_tensor *bytes = test_tensor(context, ac_array_info(AC_TYPE_U8, AC_LIST(4)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_fft1d_configure(bytes, dst, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "must be F16 or F32 with one or two channels");
    CHECK_ERROR(ac_fft2d_configure(src, dst, &(ac_fft2d_params){.axes = AC_LIST(1, -1)}, NULL),
                AC_ERROR_INVALID, "axis 1 is given twice");
    CHECK_ERROR(ac_fft2d_configure(src, dst, &(ac_fft2d_params){.axes = AC_LIST(1)}, NULL),
                AC_ERROR_INVALID, "1 axes are given, but it takes 2");
}

SWEEP(stft, 40, ac_stft_configure(in[0], in[1], out[0], params, function))
{
    ac_stft_params *params = sweep_params(s, sizeof *params);
    int length = s->number == 7 && !s->small ? 400 : sweep_length(s);
    int signals = sweep_int(s, 1, 2), frames = sweep_int(s, 1, s->small ? 18 : 40);
    int step = params->step = sweep_int(s, 1, length + 2);
    int samples = (frames - 1) * step + length + sweep_int(s, 0, step - 1);
    params->two_sided = sweep_one_in(s, 3);
    int bins = params->two_sided ? length : length / 2 + 1;

    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(signals, samples));
    int channels = info.channels = sweep_one_in(s, 4) ? 2 : 1;
    const float *src = sweep_input(s, info)->values;
    array *window = sweep_one_in(s, 3)
                        ? sweep_no_input(s)
                        : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(length)));
    params->length = window && sweep_one_in(s, 2) ? 0 : length;
    info = ac_array_info(AC_TYPE_F32, AC_LIST(signals, frames, bins));
    info.channels = 2;
    array *dst = sweep_output(s, info);

    int64_t lines = (int64_t)signals * frames;
    double complex *values = test_allocate((size_t)(lines * length) * sizeof *values);
    for (int64_t i = 0; i < lines * length; i++) {
        int64_t line = i / length, at = line / frames * samples + line % frames * step + i % length;
        values[i] = (channels == 1 ? src[at] : src[2 * at] + I * src[2 * at + 1]) *
                    (window ? array_get(window, i % length) : 1);
    }
    values = transform(values, AC_LIST(lines, length), 1, false);
    for (int64_t i = 0; i < dst->count; i++) {
        double complex value = values[i / 2 / bins * length + i / 2 % bins];
        array_set(dst, i, i % 2 ? cimag(value) : creal(value));
    }
    s->tolerance = 2e-6;
    s->implementation = "stockham";
}

TEST(stft_needs_a_frame_and_a_step)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(9)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_stft_configure(src, NULL, dst, &(ac_stft_params){.step = 2}, NULL),
                AC_ERROR_INVALID, "length or a window is needed");
    CHECK_ERROR(ac_stft_configure(src, src, dst, NULL, NULL), AC_ERROR_INVALID, "step is needed");
    CHECK_ERROR(ac_stft_configure(src, src, dst, &(ac_stft_params){.length = 4, .step = 2}, NULL),
                AC_ERROR_INVALID, "window");
}

SWEEP(angle, 30,
      ac_configure(&ac_op_angle, AC_TENSORS(in[0], in[1]), AC_TENSORS(out[0]), NULL, function))
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, sweep_shape(s, 2));
    array *rises = sweep_input(s, info), *runs = sweep_input(s, info), *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        if (i % 3 == 1)
            array_set(rises, i, i % 2 ? -0.0 : 0);
        if (i % 4 == 1)
            array_set(runs, i, 0);
        double y = array_get(rises, i), x = array_get(runs, i);
        array_set(dst, i, y != 0 ? atan2(y, x) : x < 0 ? M_PI : 0);
    }
    s->tolerance = 1e-6;
}
