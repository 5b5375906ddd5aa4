#include "ops/vision/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double brightness(const array *image, int y, int x, const ac_hog_params *params)
{
    double value = array_pixel(image, y, x, 0, AC_BORDER_REFLECT, 0);
    return params->linear ? value : sqrt(value);
}

/* Returns the length. `turn` is the angle, as a share of its range. */
static double gradient_at(const array *image, int y, int x, const ac_hog_params *params,
                          double *turn)
{
    double across = brightness(image, y, x + 1, params) - brightness(image, y, x - 1, params);
    double down = brightness(image, y + 1, x, params) - brightness(image, y - 1, x, params);
    *turn = fmod(atan2(down, across) / M_PI / (1 + params->signed_angles) + 1, 1);
    return hypot(across, down);
}

static void divide_by_norm(double *values, int count, int power, double epsilon, double clip)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += power == 1 ? values[i] : values[i] * values[i];
    for (int i = 0; i < count; i++)
        values[i] = fmin(values[i] / ((power == 1 ? sum : sqrt(sum)) + epsilon), clip);
}

static void describe_block(double *values, const array *image, int top, int left,
                           const ac_hog_params *params)
{
    int size = params->block_size, cells = size / params->cell_size, bins = params->bins;
    for (int i = 0; i < size * size; i++) {
        int y = i / size, x = i % size;
        double turn, vote = gradient_at(image, top + y, left + x, params, &turn);
        vote *= exp(-(pow(y - size / 2.0, 2) + pow(x - size / 2.0, 2)) / (size * size / 8.0));
        double place[] = {(x + 0.5) / params->cell_size - 0.5, (y + 0.5) / params->cell_size - 0.5,
                          turn * bins - 0.5};
        for (int corner = 0; corner < 8; corner++) {
            int at[3];
            double share = vote;
            for (int axis = 0; axis < 3; axis++) {
                at[axis] = (int)floor(place[axis]) + (corner >> axis & 1);
                share *= 1 - fabs(place[axis] - at[axis]);
            }
            if (at[0] >= 0 && at[0] < cells && at[1] >= 0 && at[1] < cells)
                values[(at[0] * cells + at[1]) * bins + (at[2] + bins) % bins] += share;
        }
    }
    int count = cells * cells * bins;
    bool clips = params->norm == AC_HOG_NORM_L2_HYS;
    divide_by_norm(values, count, params->norm == AC_HOG_NORM_L1 ? 1 : 2, count / 10.0,
                   clips ? params->clip : INFINITY);
    if (clips)
        divide_by_norm(values, count, 2, 0.001, INFINITY);
}

static int block_values(const ac_hog_params *params)
{
    int cells = params->block_size / params->cell_size;
    return cells * cells * params->bins;
}

static array describe(const array *image, const ac_hog_params *params)
{
    int grid[2] = {0}, count = block_values(params), stride = params->block_stride;
    for (int axis = 0; axis < 2; axis++)
        while (grid[axis] * stride + params->block_size <=
               image->info.shape[axis] + 2 * params->padding)
            grid[axis]++;
    array blocks = array_of(ac_array_info(AC_TYPE_F32, AC_LIST(grid[0], grid[1], count)));
    double *values = test_allocate(count * sizeof *values);
    for (int i = 0; i < grid[0] * grid[1]; i++) {
        describe_block(memset(values, 0, count * sizeof *values), image,
                       i / grid[1] * stride - params->padding,
                       i % grid[1] * stride - params->padding, params);
        for (int j = 0; j < count; j++)
            array_set(&blocks, i * count + j, values[j]);
    }
    return blocks;
}

static ac_hog_params *sweep_model(sweep *s, int largest_cell)
{
    ac_hog_params *params = sweep_params(s, sizeof *params);
    params->linear = sweep_one_in(s, 3);
    params->signed_angles = sweep_one_in(s, 3);
    params->cell_size = sweep_int(s, 1, largest_cell);
    params->block_size = params->cell_size * sweep_int(s, 1, 3);
    params->block_stride = sweep_int(s, (params->block_size + 2) / 3, params->block_size);
    params->bins = sweep_int(s, 2, sweep_one_in(s, 6) ? 36 : 10);
    params->norm = sweep_int(s, 0, 2);
    params->clip = sweep_real(s, 0.1, 0.4);
    params->padding = sweep_int(s, 0, params->block_size - 1);
    return params;
}

SWEEP(hog_gradient, 40, ac_hog_gradient_configure(in[0], out[0], out[1], params, function))
{
    ac_hog_params *params = sweep_params(s, sizeof *params);
    *params = (ac_hog_params){.linear = s->number & 1, .signed_angles = s->number & 2};
    array *src = sweep_image(s, 1);
    int width = (int)src->info.shape[1];
    ac_tensor_info info = ac_image_info(AC_FORMAT_F32, src->info.shape[0], width);
    array *magnitude = sweep_output(s, info), *angle = sweep_output(s, info);
    for (int i = 0; i < src->count; i++) {
        double turn;
        array_set(magnitude, i, gradient_at(src, i / width, i % width, params, &turn));
        array_set(angle, i, turn * (params->signed_angles ? 360 : 180));
    }
    s->tolerance = 2e-5;
    s->implementation = "stencil";
}

SWEEP(hog_descriptor, 48, ac_hog_descriptor_configure(in[0], out[0], params, function))
{
    ac_hog_params *params = sweep_model(s, s->number % 2 || s->small ? 2 : 8);
    int height = sweep_int(s, 1, params->block_size + (s->small ? 3 : 12));
    array blocks =
        describe(sweep_input(s, ac_image_info(AC_FORMAT_U8, height, sweep_length(s))), params);
    sweep_output(s, blocks.info)->values = blocks.values;
    s->tolerance = 1e-4;
    s->implementation = "strips";
}

typedef struct found_list {
    float (*rows)[5];
    int count;
} found_list;

/* Chooses the window, and gives its size in blocks. */
static array *sweep_svm(sweep *s, ac_hog_params *params, int *window)
{
    for (int axis = 0; axis < 2; axis++)
        window[axis] = sweep_int(s, 1, 4);
    params->window_height = params->block_size + (window[0] - 1) * params->block_stride;
    params->window_width = params->block_size + (window[1] - 1) * params->block_stride;
    params->window_stride = params->block_stride * sweep_int(s, 1, 2);
    params->capacity = sweep_int(s, 1, sweep_one_in(s, 2) ? 4 : 40);
    int length = window[0] * window[1] * block_values(params) + 1;
    return sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(length)));
}

static void detect(found_list *list, const array *blocks, const array *svm, const int *window,
                   const ac_hog_params *params, float scale)
{
    int step = params->window_stride / params->block_stride, count = block_values(params);
    for (int y = 0; y + window[0] <= blocks->info.shape[0]; y += step) {
        for (int x = 0; x + window[1] <= blocks->info.shape[1]; x += step) {
            double score = array_get(svm, svm->count - 1);
            for (int i = 0; i < svm->count - 1; i++) {
                int row = y + i / count % window[0], column = x + i / count / window[0];
                int64_t block = row * blocks->info.shape[1] + column;
                score += array_get(svm, i) * array_get(blocks, block * count + i % count);
            }
            int sides[] = {x * params->block_stride - params->padding,
                           y * params->block_stride - params->padding, params->window_width,
                           params->window_height};
            for (int i = 0; i < 4; i++)
                list->rows[list->count][i] = rintf((float)sides[i] * scale);
            list->rows[list->count][4] = (float)score;
            list->count += score >= params->threshold;
        }
    }
}

static int strongest_first(const void *first, const void *second)
{
    const float *a = first, *b = second;
    float order = a[4] != b[4] ? b[4] - a[4] : a[1] != b[1] ? a[1] - b[1] : a[0] - b[0];
    return (order > 0) - (order < 0);
}

static bool suppresses(const float *a, const float *b, float overlap)
{
    float shared = 1;
    for (int axis = 0; axis < 2; axis++)
        shared *=
            fmaxf(0, fminf(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - fmaxf(a[axis], b[axis]));
    return shared > overlap * fminf(a[2] * a[3], b[2] * b[3]);
}

static void expect_list(sweep *s, found_list *list, int capacity, float overlap)
{
    qsort(list->rows, (size_t)list->count, sizeof *list->rows, strongest_first);
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        bool stays = list->rows[i][2] > 0 && list->rows[i][3] > 0;
        for (int j = 0; j < kept; j++)
            stays &= !suppresses(list->rows[j], list->rows[i], overlap);
        memmove(list->rows[kept], list->rows[i], sizeof *list->rows);
        kept += stays;
    }
    int stored = kept < capacity ? kept : capacity;
    memcpy(sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(capacity, 5)))->values, list->rows,
           stored * sizeof *list->rows);
    array *count = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(2)));
    array_set(count, 0, stored);
    array_set(count, 1, kept);
}

/* Whole numbers make exact scores, and many ties. */
SWEEP(hog_detector, 40, ac_hog_detector_configure(in[0], in[1], out[0], out[1], params, function))
{
    ac_hog_params *params = sweep_model(s, 8);
    params->threshold = (float)sweep_int(s, -3, 8);
    int rows = sweep_int(s, 1, s->small ? 4 : 7), window[2];
    array *blocks = sweep_input(
        s, ac_array_info(AC_TYPE_F32, AC_LIST(rows, sweep_length(s), block_values(params))));
    array *svm = sweep_svm(s, params, window);
    for (array *each = blocks; each <= svm; each++)
        for (int64_t i = 0; i < each->count; i++)
            array_set(each, i, rint(array_get(each, i)));
    found_list list = {test_allocate((size_t)blocks->count * sizeof *list.rows), 0};
    detect(&list, blocks, svm, window, params, 1);
    expect_list(s, &list, params->capacity, 1);
    s->implementation = "windows";
}

/* By the scale function, which has its own tests. */
static array reduced(const array *image, double scale)
{
    ac_context *context = test_context_at(0, false);
    ac_scale_params size = {.height = (int)lround((double)image->info.shape[0] / scale),
                            .width = (int)lround((double)image->info.shape[1] / scale)};
    ac_tensor *dst = test_empty_tensor(context);
    ac_function **function = test_function();
    CHECK_OK(
        ac_scale_configure(test_tensor(context, image->info, image->values), dst, &size, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

SWEEP(hog_multi_detection, 16,
      ac_hog_multi_detection_configure(in[0], in[1], out[0], out[1], params, function))
{
    ac_hog_params *params = sweep_params(s, sizeof *params);
    *params = (ac_hog_params){.cell_size = 2, .block_size = 4, .block_stride = 4, .bins = 3};
    params->clip = 0.7f;
    params->padding = sweep_int(s, 0, 1);
    params->scale_step = sweep_real(s, 1.3, 1.8);
    params->overlap = s->number % 4 ? sweep_real(s, 0.1, 0.9) : 1;
    int size[] = {sweep_int(s, 12, 24), 12 + sweep_length(s) / 4}, window[2];
    array *src = sweep_input(s, ac_image_info(AC_FORMAT_U8, size[0], size[1]));
    array *svm = sweep_svm(s, params, window), image = *src;
    found_list list = {test_allocate((size_t)src->count * sizeof *list.rows), 0};
    double scale = 1;
    do {
        array blocks = describe(&image, params);
        detect(&list, &blocks, svm, window, params, (float)scale);
        image = reduced(src, scale *= params->scale_step);
    } while (image.info.shape[0] >= params->window_height &&
             image.info.shape[1] >= params->window_width);
    for (int i = 0; i < 2 * list.count; i++) {
        float *start = &list.rows[i / 2][i % 2];
        start[2] = fminf(start[0] + start[2], (float)size[1 - i % 2]) - fmaxf(start[0], 0);
        start[0] = fmaxf(start[0], 0);
    }
    expect_list(s, &list, params->capacity, params->overlap);
    s->tolerance = 1e-5;
    s->implementation = "strips";
}

TEST(hog_refuses_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_image_info(AC_FORMAT_U8, 300, 200), NULL);
    ac_tensor *svm = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(3781)), NULL);
    ac_tensor *list = test_empty_tensor(context), *count = test_empty_tensor(context);
    static const struct {
        ac_hog_params params;
        const char *message;
    } cases[] = {
        {{.block_size = 12}, "block_size is 12"},
        {{.block_stride = 1}, "block_stride is 1"},
        {{.bins = 1}, "bins is 1"},
        {{.window_width = 60}, "the window is [128,60]"},
        {{.window_stride = 12}, "window_stride is 12"},
        {{.padding = 64}, "padding is 64"},
        {{.window_width = 48}, "svm is F32 [3781], but must be F32 [2701]"},
        {{.scale_step = 1.001f}, "at most 128 scales"},
        {{.scale_step = 0.5f}, "scale_step is 0.5"},
        {{.overlap = 2}, "overlap is 2"},
    };
    CHECK_OK(ac_hog_multi_detection_configure(src, svm, list, count, NULL, NULL));
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_ERROR(ac_hog_multi_detection_configure(src, svm, list, count, &cases[i].params, NULL),
                    AC_ERROR_INVALID, cases[i].message);
    CHECK_ERROR(ac_hog_detector_configure(src, svm, list, count, NULL, NULL), AC_ERROR_INVALID,
                "blocks is U8 [300,200]");
}
