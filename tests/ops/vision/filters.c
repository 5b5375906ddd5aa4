#include "ops/vision/filters.h"

#include <math.h>

ac_filter_params sweep_border(sweep *s)
{
    return (ac_filter_params){s->number % 4, sweep_int(s, 0, 255)};
}

array *sweep_stencil_image(sweep *s, int channels)
{
    if (s->number > 5 && s->number % 3 == 0) { /* which goes in blocks of rows */
        ac_tensor_info tall = ac_array_info(AC_TYPE_U8, AC_LIST(sweep_int(s, 8, 19), 0));
        tall.channels = sweep_int(s, 1, channels);
        tall.shape[1] = (34 + sweep_length(s) % 50) / tall.channels;
        return sweep_input(s, tall);
    }
    if (s->number < 2 || s->number > 5)
        return sweep_image(s, channels);
    ac_tensor_info wide = ac_array_info(AC_TYPE_U8, AC_LIST(2, 0));
    wide.channels = sweep_int(s, 1, channels);
    wide.shape[1] = sweep_int(s, 4100, s->small ? 4300 : 6400) / wide.channels;
    return sweep_input(s, wide);
}

ac_filter_params case_filter_params(const char *parameters)
{
    return (ac_filter_params){case_border(parameters), (int)case_number(parameters, "value")};
}

array *sweep_filtered(sweep *s, const array *src, ac_data_type type, ac_filter_params border,
                      int height, int width)
{
    ac_tensor_info info = src->info;
    if (type != info.type) {
        info = ac_array_info(type, AC_LIST(info.shape[0], info.shape[1]));
        info.channels = src->info.channels;
    }
    array *dst = sweep_output(s, info);
    if (border.border == AC_BORDER_UNDEFINED)
        dst->info.undefined_margin = (ac_padding){height / 2, width / 2, height / 2, width / 2};
    return dst;
}

void neighbourhood(double *values, const array *image, int64_t index, ac_filter_params border,
                   int height, int width)
{
    int channel = (int)index % image->info.channels, pixel = (int)index / image->info.channels;
    int y = pixel / (int)image->info.shape[1], x = pixel % (int)image->info.shape[1];
    for (int dy = -(height / 2); dy <= height / 2; dy++)
        for (int dx = -(width / 2); dx <= width / 2; dx++)
            *values++ =
                array_pixel(image, y + dy, x + dx, channel, border.border, border.border_value);
}

double separable_sum(const array *image, int64_t index, ac_filter_params border, int size,
                     const int *down, const int *across)
{
    double values[7 * 7], sum = 0;
    neighbourhood(values, image, index, border, size, size);
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
            sum += down[y] * across[x] * values[y * size + x];
    return sum;
}

double value_of_rank(const double *values, int count, int rank)
{
    int histogram[256] = {0}, value = 0;
    for (int i = 0; i < count; i++)
        histogram[(int)values[i]]++;
    while ((rank -= histogram[value]) >= 0)
        value++;
    return value;
}

bool is_local_maximum(const double *values)
{
    for (int i = 0; i < 9; i++)
        if (!(i > 4 ? values[4] > values[i] : values[4] >= values[i]))
            return false;
    return true;
}

const int *sobel_slope(int size)
{
    static const int weights[][7] = {{-1, 0, 1}, {-1, -2, 0, 2, 1}, {-1, -4, -5, 0, 5, 4, 1}};
    return weights[size / 2 - 1];
}

const int *sobel_smoothing(int size)
{
    static const int weights[][7] = {{1, 2, 1}, {1, 4, 6, 4, 1}, {1, 6, 15, 20, 15, 6, 1}};
    return weights[size / 2 - 1];
}

array rounded_sobel(const array *image, int size, ac_filter_params border, bool is_dy)
{
    array result =
        array_of(ac_image_info(AC_FORMAT_S32, image->info.shape[0], image->info.shape[1]));
    const int *slope = sobel_slope(size), *smooth = sobel_smoothing(size);
    double step = size == 7 ? 16 : 1;
    for (int64_t i = 0; i < result.count; i++) {
        double sum =
            separable_sum(image, i, border, size, is_dy ? slope : smooth, is_dy ? smooth : slope);
        array_set(&result, i, nearbyint(sum / step) * step);
    }
    return result;
}
