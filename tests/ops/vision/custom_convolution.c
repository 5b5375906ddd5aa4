#include "ops/vision/filters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int any_but_zero(sweep *s, int low, int high)
{
    int value = sweep_int(s, low, high);
    return value ? value : 1;
}

static void draw_matrix(sweep *s, ac_custom_convolution_params *params)
{
    static const int limits[] = {2, 5, 181};
    int limit = limits[sweep_int(s, 0, 2)], low = sweep_one_in(s, 2) ? 0 : -limit;
    int height = params->height, width = params->width, column[9], row[9];
    if (height > 1 && width > 1 && sweep_one_in(s, 2)) {
        for (int i = 0; i < 9; i++) {
            column[i] = any_but_zero(s, low, limit);
            row[i] = i == 1 ? sweep_int(s, low, limit) : any_but_zero(s, low, limit);
        }
        for (int i = 0; i < height * width; i++)
            params->matrix[i] = column[i / width] * row[i % width];
        s->implementation = "separable";
        return;
    }
    for (int i = 0; i < height * width; i++)
        params->matrix[i] =
            limit > 100 ? sweep_int(s, INT16_MIN, INT16_MAX) : sweep_int(s, low, limit);
    if (height * width < 9 && params->matrix[0] == 0) /* all zeros would be refused */
        params->matrix[0] = 1;
}

SWEEP(custom_convolution, 100, ac_custom_convolution_configure(in[0], out[0], params, function))
{
    ac_custom_convolution_params *params = sweep_params(s, sizeof *params);
    ac_filter_params border = sweep_border(s);
    params->border = border.border;
    params->border_value = border.border_value;
    params->height = 2 * sweep_int(s, 0, 4) + 1;
    params->width = 2 * sweep_int(s, 0, 4) + 1;
    draw_matrix(s, params);
    int count = params->height * params->width, total = 0;
    for (int i = 0; i < count; i++)
        total += params->matrix[i];
    int bits = sweep_int(s, 0, 18);
    params->scale = sweep_one_in(s, 3) ? 1 << bits / 2
                                       : sweep_int(s, 0, 1 << bits / 2) * (bits > 14 ? bits : 1);
    double scale = params->scale ? params->scale : fmax(abs(total), 1);

    ac_data_type type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S16;
    s->needs_output_infos = sweep_one_in(s, 2);
    params->type = s->needs_output_infos ? AC_TYPE_UNKNOWN : type;
    array *src = sweep_stencil_image(s, count > 25 ? 1 : 4);
    if (sweep_one_in(s, 6))
        sweep_fill(s, src, 250, 255);
    array *dst = sweep_filtered(s, src, type, border, params->height, params->width);
    for (int64_t i = 0; i < dst->count; i++) {
        double values[81], sum = 0;
        neighbourhood(values, src, i, border, params->height, params->width);
        for (int tap = 0; tap < count; tap++)
            sum += values[tap] * params->matrix[tap];
        array_set(dst, i, trunc(sum / scale));
    }
}

/* Every byte times a weight, at the limits of the 16-bit and the 32-bit division. */
SWEEP(custom_convolution_divides_exactly, 120,
      ac_custom_convolution_configure(in[0], out[0], params, function))
{
    static const int weights[] = {-128, 128, 129, 257, 258, -129, INT16_MIN, INT16_MAX};
    ac_custom_convolution_params *params = sweep_params(s, sizeof *params);
    params->height = params->width = 1;
    params->matrix[0] = weights[s->number % COUNT(weights)];
    params->scale = sweep_int(s, 1, 1 << s->number / 7);
    params->type = AC_TYPE_S16;
    array *src = sweep_input(s, ac_image_info(AC_FORMAT_U8, 1, 256));
    array *dst = sweep_output(s, ac_image_info(AC_FORMAT_S16, 1, 256));
    for (int i = 0; i < 256; i++) {
        array_set(src, i, i);
        array_set(dst, i, trunc((double)i * params->matrix[0] / params->scale));
    }
}

REFERENCE_CASES(convolution3x3, 2)
{
    ac_custom_convolution_params params = {
        .scale = (int)case_number(row->parameters, "scale"),
        .type = strstr(row->parameters, "to=S16") ? AC_TYPE_S16 : AC_TYPE_U8,
    };
    char *separator = strchr(row->parameters, '=');
    for (int i = 0; i < 9; i++)
        params.matrix[i] = (int)strtol(separator + 1, &separator, 10);
    CHECK_OK(ac_custom_convolution_configure(row->in[0], row->out, &params, row->function));
}

TEST(custom_convolution_refuses_bad_matrices)
{
    ac_tensor *src = test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 4, 5), NULL);
    ac_tensor *dst = test_empty_tensor(test_context());
    ac_custom_convolution_params even = {.width = 4}, longer = {.matrix[24] = 1};
    ac_custom_convolution_params large = {.matrix = {40000}}, floats = {.type = AC_TYPE_F32};
    CHECK_ERROR(ac_custom_convolution_configure(src, dst, &even, NULL), AC_ERROR_INVALID,
                "width is 4, but must be odd");
    CHECK_ERROR(ac_custom_convolution_configure(src, dst, &longer, NULL), AC_ERROR_INVALID,
                "matrix has 25 values, but its size is 3x3");
    CHECK_ERROR(ac_custom_convolution_configure(src, dst, &large, NULL), AC_ERROR_INVALID, "40000");
    CHECK_ERROR(ac_custom_convolution_configure(src, dst, &floats, NULL), AC_ERROR_UNSUPPORTED,
                "F32");
}
