#include "ops/vision/filters.h"

#include <math.h>

static array magnitudes_of(const array *dx, const array *dy, ac_gradient_norm norm)
{
    array result =
        array_of(ac_array_info(AC_TYPE_F64, AC_LIST(dx->info.shape[0], dx->info.shape[1])));
    for (int64_t i = 0; i < result.count; i++) {
        double x = array_get(dx, i), y = array_get(dy, i);
        array_set(&result, i, norm == AC_GRADIENT_L2 ? sqrt(x * x + y * y) : fabs(x) + fabs(y));
    }
    return result;
}

static bool is_ridge(const double *around, double dx, double dy)
{
    const double tangent = 13573.0 / 32768; /* of 22.5 degrees, as OpenCV rounds it */
    double own = around[4];
    if (fabs(dy) < fabs(dx) * tangent)
        return own > around[3] && own >= around[5];
    if (fabs(dy) > fabs(dx) * (tangent + 2))
        return own > around[1] && own >= around[7];
    return dx * dy < 0 ? own > around[2] && own > around[6] : own > around[0] && own > around[8];
}

static void find_edges(array *dst, const array *src, const ac_canny_edge_params *params)
{
    ac_filter_params border = {params->border, params->border_value},
                     zeros = {AC_BORDER_CONSTANT, 0};
    array dx = rounded_sobel(src, params->gradient_size, border, false);
    array dy = rounded_sobel(src, params->gradient_size, border, true);
    array magnitudes = magnitudes_of(&dx, &dy, params->norm);
    bool *is_weak = test_allocate((size_t)src->count);
    int64_t *queue = test_allocate((size_t)src->count * sizeof *queue), queued = 0;
    for (int64_t i = 0; i < src->count; i++) {
        double around[9];
        neighbourhood(around, &magnitudes, i, zeros, 3, 3);
        if (!is_ridge(around, array_get(&dx, i), array_get(&dy, i)))
            continue;
        if (around[4] > params->upper_threshold)
            queue[queued++] = i;
        else
            is_weak[i] = around[4] > params->lower_threshold;
    }
    int64_t height = src->info.shape[0], width = src->info.shape[1];
    for (int64_t next = 0; next < queued; next++) {
        array_set(dst, queue[next], 255);
        for (int i = 0; i < 9; i++) {
            int64_t y = queue[next] / width + i / 3 - 1, x = queue[next] % width + i % 3 - 1;
            if (y >= 0 && y < height && x >= 0 && x < width && is_weak[y * width + x]) {
                is_weak[y * width + x] = false;
                queue[queued++] = y * width + x;
            }
        }
    }
}

SWEEP(canny_edge, 96, ac_canny_edge_configure(in[0], out[0], params, function))
{
    ac_canny_edge_params *params = sweep_params(s, sizeof *params);
    ac_filter_params border = sweep_border(s);
    params->border = border.border;
    params->border_value = border.border_value;
    params->gradient_size = 3 + 2 * (s->number % 3);
    params->norm = sweep_int(s, 0, 1);
    array *src = sweep_image(s, 1);
    int contrast = sweep_one_in(s, 3) ? 2 : 255; /* few levels make ties */
    sweep_fill(s, src, 0, contrast);
    int typical = (int[]){2, 12, 100}[s->number % 3] * contrast;
    params->lower_threshold = sweep_int(s, 0, typical);
    params->upper_threshold =
        params->lower_threshold + sweep_int(s, !params->lower_threshold, 2 * typical);
    int reach = params->gradient_size + 2;
    find_edges(sweep_filtered(s, src, AC_TYPE_U8, border, reach, reach), src, params);
    s->implementation = "streaming";
}

/* A faint wave that crosses the bands of rows many times, without and with one strong end. */
SWEEP(canny_follows_a_long_weak_edge, 2, ac_canny_edge_configure(in[0], out[0], params, function))
{
    enum { HEIGHT = 40, WIDTH = 96 };
    ac_canny_edge_params *params = sweep_params(s, sizeof *params);
    *params = (ac_canny_edge_params){20, 200, .gradient_size = 3, .norm = AC_GRADIENT_L2};
    array *src = sweep_input(s, ac_image_info(AC_FORMAT_U8, HEIGHT, WIDTH));
    for (int i = 0; i < HEIGHT * WIDTH; i++) {
        int y = i / WIDTH, x = i % WIDTH;
        double wave = HEIGHT / 2.0 + 14 * sin(x / 6.0);
        double contrast = 30 + s->number * 3 * fmax(x - 80, 0);
        array_set(src, i, fmin(fmax((y - wave) / 3, 0), 1) * contrast);
    }
    array *dst = sweep_output(s, src->info);
    find_edges(dst, src, params);
    int edges = 0;
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        edges += array_get(dst, i) > 0;
    CHECK(s->number ? edges > 2 * WIDTH : edges == 0);
}

SWEEP(canny_draws_one_line_on_a_step, 1, ac_canny_edge_configure(in[0], out[0], params, function))
{
    *(ac_canny_edge_params *)sweep_params(s, sizeof(ac_canny_edge_params)) =
        (ac_canny_edge_params){.lower_threshold = 50, .upper_threshold = 100};
    array *src = sweep_input(s, ac_image_info(AC_FORMAT_U8, 5, 8));
    array *dst = sweep_output(s, src->info);
    for (int i = 0; i < 40; i++) {
        array_set(src, i, i % 8 < 4 ? 0 : 255);
        array_set(dst, i, i % 8 == 3 ? 255 : 0);
    }
}

TEST(canny_refuses_bad_parameters)
{
    ac_tensor *src = test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 4, 5), NULL);
    ac_tensor *dst = test_empty_tensor(test_context());
    ac_canny_edge_params crossed = {.lower_threshold = 9, .upper_threshold = 8};
    ac_canny_edge_params small = {.gradient_size = 1};
    CHECK_ERROR(ac_canny_edge_configure(src, dst, &crossed, NULL), AC_ERROR_INVALID,
                "is 9, above the upper_threshold of 8");
    CHECK_ERROR(ac_canny_edge_configure(src, dst, &small, NULL), AC_ERROR_INVALID,
                "gradient_size is 1");
}
