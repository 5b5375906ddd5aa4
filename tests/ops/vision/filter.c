#include "ops/vision/filters.h"

#include <math.h>

enum { CASES = 48 };

static ac_filter_params *filter_params(sweep *s)
{
    ac_filter_params *params = sweep_params(s, sizeof *params);
    *params = sweep_border(s);
    s->implementation = "stencil";
    return params;
}

static void smoothing_case(sweep *s, int size, const int *weights, int divisor)
{
    ac_filter_params border = *filter_params(s);
    array *src = sweep_stencil_image(s, 4);
    if (sweep_one_in(s, 10))
        sweep_fill(s, src, 255, 255);
    array *dst = sweep_filtered(s, src, AC_TYPE_U8, border, size, size);
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, floor(separable_sum(src, i, border, size, weights, weights) / divisor));
}

static void rank_case(sweep *s, int rank)
{
    ac_filter_params border = *filter_params(s);
    ac_tensor_info wide = ac_array_info(AC_TYPE_U8, AC_LIST(sweep_int(s, 4, 13), 0));
    wide.channels = sweep_one_in(s, 2) ? 1 : sweep_int(s, 2, 4);
    wide.shape[1] = (127 + sweep_length(s)) / wide.channels;
    array *src = s->number % 3 == 2 ? sweep_input(s, wide) /* which goes in blocks of rows */
                                    : sweep_image(s, 4);
    array *dst = sweep_filtered(s, src, AC_TYPE_U8, border, 3, 3);
    for (int64_t i = 0; i < dst->count; i++) {
        double values[9];
        neighbourhood(values, src, i, border, 3, 3);
        array_set(dst, i, value_of_rank(values, 9, rank));
    }
}

#define FILTER(name, make_case, ...)                                                               \
    SWEEP(name, CASES, ac_##name##_configure(in[0], out[0], params, function))                     \
    {                                                                                              \
        make_case(s, __VA_ARGS__);                                                                 \
    }                                                                                              \
    REFERENCE_CASES(name, 3)                                                                       \
    {                                                                                              \
        ac_filter_params params = case_filter_params(row->parameters);                             \
        CHECK_OK(ac_##name##_configure(row->in[0], row->out, &params, row->function));             \
    }

FILTER(box3x3, smoothing_case, 3, (const int[]){1, 1, 1}, 9)
FILTER(gaussian3x3, smoothing_case, 3, (const int[]){1, 2, 1}, 16)
FILTER(gaussian5x5, smoothing_case, 5, (const int[]){1, 4, 6, 4, 1}, 256)
FILTER(erode, rank_case, 0)
FILTER(median3x3, rank_case, 4)
FILTER(dilate, rank_case, 8)

static void gradient_case(sweep *s, int size, const int *slope, const int *smooth)
{
    ac_filter_params border = *filter_params(s);
    array *src = sweep_stencil_image(s, 4);
    if (sweep_one_in(s, 3)) /* the steepest slopes */
        for (int64_t i = 0; i < src->count; i++)
            array_set(src, i, (i / src->info.channels / 5 + s->number) % 2 * 255);
    int absent = sweep_int(s, 0, 3);
    for (int axis = 0; axis < 2; axis++) {
        ac_data_type type = size == 7 ? AC_TYPE_S32 : AC_TYPE_S16;
        array *dst =
            axis == absent ? sweep_no_output(s) : sweep_filtered(s, src, type, border, size, size);
        for (int64_t i = 0; dst && i < dst->count; i++)
            array_set(dst, i,
                      axis ? separable_sum(src, i, border, size, slope, smooth)
                           : separable_sum(src, i, border, size, smooth, slope));
    }
}

#define GRADIENT(name, ...)                                                                        \
    SWEEP(name, CASES, ac_##name##_configure(in[0], out[0], out[1], params, function))             \
    {                                                                                              \
        gradient_case(s, __VA_ARGS__);                                                             \
    }                                                                                              \
    REFERENCE_CASES(name, 6)                                                                       \
    {                                                                                              \
        ac_filter_params params = case_filter_params(row->parameters);                             \
        bool is_dx = row->output[1] == 'x';                                                        \
        CHECK_OK(ac_##name##_configure(row->in[0], is_dx ? row->out : NULL,                        \
                                       is_dx ? NULL : row->out, &params, row->function));          \
    }

GRADIENT(derivative, 3, sobel_slope(3), (const int[]){0, 1, 0})
GRADIENT(scharr3x3, 3, sobel_slope(3), (const int[]){3, 10, 3})
GRADIENT(sobel3x3, 3, sobel_slope(3), sobel_smoothing(3))
GRADIENT(sobel5x5, 5, sobel_slope(5), sobel_smoothing(5))
GRADIENT(sobel7x7, 7, sobel_slope(7), sobel_smoothing(7))

SWEEP(non_maxima_suppression3x3, CASES,
      ac_non_maxima_suppression3x3_configure(in[0], out[0], params, function))
{
    ac_filter_params border = *filter_params(s);
    bool is_float = sweep_one_in(s, 2);
    array *src =
        is_float ? sweep_input(s, ac_image_info(AC_FORMAT_F32, sweep_int(s, 1, 9), sweep_length(s)))
                 : sweep_image(s, 4);
    if (sweep_one_in(s, 2)) /* ties */
        for (int64_t i = 0; i < src->count; i++)
            array_set(src, i, is_float && sweep_one_in(s, 50) ? NAN : (double)sweep_int(s, 1, 3));
    array *dst = sweep_filtered(s, src, src->info.type, border, 3, 3);
    for (int64_t i = 0; i < dst->count; i++) {
        double values[9];
        neighbourhood(values, src, i, border, 3, 3);
        array_set(dst, i, is_local_maximum(values) ? values[4] : 0);
    }
}

TEST(filters_refuse_what_they_cannot_do)
{
    ac_context *context = test_context();
    ac_tensor *grey = test_tensor(context, ac_image_info(AC_FORMAT_U8, 4, 5), NULL);
    ac_tensor *shorts = test_tensor(context, ac_image_info(AC_FORMAT_S16, 4, 5), NULL);
    CHECK_ERROR(ac_box3x3_configure(shorts, grey, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "its type must be U8");
    CHECK_ERROR(ac_sobel7x7_configure(grey, shorts, NULL, NULL, NULL), AC_ERROR_INVALID,
                "must be S32");
    CHECK_ERROR(ac_sobel3x3_configure(grey, NULL, NULL, NULL, NULL), AC_ERROR_INVALID,
                "at least one");
    CHECK_ERROR(ac_dilate_configure(grey, grey, NULL, test_function()), AC_ERROR_INVALID,
                "overlap");
}
