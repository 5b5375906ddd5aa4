#include "ops/operators.h"
#include "ops/vision/images.h"

#include <math.h>
#include <string.h>

/* The sweep makes tensors, not pyramids, so it calls the operators. */
static ac_status configure(const ac_operator *op, ac_tensor **in, ac_tensor **out,
                           const void *params, ac_function **function)
{
    ac_tensors inputs = {0, in}, outputs = {0, out};
    while (in[inputs.count])
        inputs.count++;
    while (out[outputs.count])
        outputs.count++;
    return ac_configure(op, inputs, outputs, params, function);
}

static int weight_of(int tap)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    return weights[tap / 5] * weights[tap % 5];
}

static int64_t kept_index(const array *fine, const array *coarse, int axis, int64_t position)
{
    return (int64_t)(((double)position + 0.5) * (double)fine->info.shape[axis] /
                     (double)coarse->info.shape[axis]);
}

/* How many pixels at the two ends of an axis see an unspecified one. */
static void widen_margin(const array *fine, const array *coarse, int axis, int *first, int *last)
{
    int before = *first, after = *last;
    *first = *last = 0;
    for (int i = 0; i < coarse->info.shape[axis]; i++) {
        *first += kept_index(fine, coarse, axis, i) - 2 < before;
        *last += kept_index(fine, coarse, axis, i) + 2 >= fine->info.shape[axis] - after;
    }
}

static void reduce(array *coarse, const array *fine, const ac_pyramid_params *params)
{
    for (int64_t i = 0; i < coarse->count; i++) {
        int64_t y = kept_index(fine, coarse, 0, i / coarse->info.shape[1]);
        int64_t x = kept_index(fine, coarse, 1, i % coarse->info.shape[1]);
        double sum = 0;
        for (int tap = 0; tap < 25; tap++)
            sum += weight_of(tap) * array_pixel(fine, y + tap / 5 - 2, x + tap % 5 - 2, 0,
                                                params->border, params->border_value);
        array_set(coarse, i, floor(sum / 256));
    }
    ac_padding margin = fine->info.undefined_margin;
    widen_margin(fine, coarse, 0, &margin.top, &margin.bottom);
    widen_margin(fine, coarse, 1, &margin.left, &margin.right);
    if (params->border == AC_BORDER_UNDEFINED)
        coarse->info.undefined_margin = margin;
}

/* The coarse pixels, each in its place among zeros, under the blur's weights times four. */
static double expanded(const array *coarse, const array *fine, int64_t index)
{
    int64_t y = index / fine->info.shape[1] - kept_index(fine, coarse, 0, 0);
    int64_t x = index % fine->info.shape[1] - kept_index(fine, coarse, 1, 0);
    double sum = 0;
    for (int tap = 0; tap < 25; tap++) {
        int64_t row = y + tap / 5 - 2, column = x + tap % 5 - 2;
        if (row % 2 || column % 2)
            continue;
        double value = array_pixel(coarse, row / 2, column / 2, 0, AC_BORDER_REPLICATE, 0);
        sum += weight_of(tap) * fmin(fmax(value, -511), 511);
    }
    return floor(sum / 64 + 0.5);
}

static ac_pyramid_info sweep_pyramid(sweep *s, ac_format format, float scale)
{
    int height = s->number == 0 ? 1 : sweep_int(s, 1, s->small ? 9 : 20);
    int width = sweep_length(s) * (s->number % 5 == 4 ? 2 : 1);
    s->implementation = "rows";
    return (ac_pyramid_info){sweep_int(s, 1, 6), scale, ac_image_info(format, height, width)};
}

static ac_pyramid_params *sweep_pyramid_params(sweep *s)
{
    ac_pyramid_params *params = sweep_params(s, sizeof *params);
    *params = (ac_pyramid_params){s->number % 4, .border_value = sweep_int(s, 0, 255)};
    return params;
}

static void gaussian_case(sweep *s, float scale)
{
    ac_pyramid_params *params = sweep_pyramid_params(s);
    ac_pyramid_info info = sweep_pyramid(s, AC_FORMAT_U8, scale);
    array *src = sweep_input(s, info.base), *fine = sweep_output(s, info.base);
    memcpy(fine->values, src->values, (size_t)src->count);
    for (int level = 1; level < info.levels; level++) {
        array *coarse = sweep_output(s, ac_pyramid_info_level(&info, level));
        reduce(coarse, fine, params);
        fine = coarse;
    }
    s->in_place = true;
}

SWEEP(gaussian_pyramid_half, 80, configure(&ac_op_gaussian_pyramid_half, in, out, params, function))
{
    gaussian_case(s, AC_PYRAMID_SCALE_HALF);
}

SWEEP(gaussian_pyramid_orb, 32, configure(&ac_op_gaussian_pyramid_orb, in, out, params, function))
{
    gaussian_case(s, AC_PYRAMID_SCALE_ORB);
}

SWEEP(laplacian_pyramid, 48, configure(&ac_op_laplacian_pyramid, in, out, params, function))
{
    ac_pyramid_params *params = sweep_pyramid_params(s);
    ac_pyramid_info info = sweep_pyramid(s, AC_FORMAT_U8, AC_PYRAMID_SCALE_HALF);
    array fine = *sweep_input(s, info.base);
    for (int level = 1; level <= info.levels; level++) {
        array coarse = array_of(ac_pyramid_info_level(&info, level));
        if (level < info.levels)
            reduce(&coarse, &fine, params);
        array *detail =
            sweep_output(s, ac_image_info(AC_FORMAT_S16, fine.info.shape[0], fine.info.shape[1]));
        for (int64_t i = 0; i < fine.count; i++)
            array_set(detail, i, array_get(&fine, i) - expanded(&coarse, &fine, i));
        fine = coarse;
    }
}

SWEEP(laplacian_reconstruct, 48, configure(&ac_op_laplacian_reconstruct, in, out, params, function))
{
    ac_pyramid_info info = sweep_pyramid(s, AC_FORMAT_S16, AC_PYRAMID_SCALE_HALF);
    for (int level = 0; level < info.levels; level++) {
        array *detail = sweep_input(s, ac_pyramid_info_level(&info, level));
        if (!sweep_one_in(s, 5))
            sweep_fill(s, detail, -200, 300);
    }
    array coarse = array_of(ac_pyramid_info_level(&info, info.levels));
    array *dst =
        sweep_output(s, ac_image_info(AC_FORMAT_U8, info.base.shape[0], info.base.shape[1]));
    for (int level = info.levels - 1; level >= 0; level--) {
        array fine = level ? array_of(s->inputs[level].info) : *dst;
        for (int64_t i = 0; i < fine.count; i++)
            array_set(&fine, i, array_get(&s->inputs[level], i) + expanded(&coarse, &fine, i));
        coarse = fine;
    }
}

TEST(laplacian_round_trip_is_exact)
{
    FOR_EACH_CONTEXT (context) {
        for (ac_border border = 0; border <= AC_BORDER_UNDEFINED; border++) {
            const char *name = border % 2 ? "in_u8_68x46.npy" : "in_u8_67x45.npy";
            ac_tensor *src = reference_tensor(context, name), *dst = test_empty_tensor(context);
            const int64_t *shape = ac_tensor_get_info(src)->shape;
            ac_pyramid *pyramid = test_pyramid(
                context, (ac_pyramid_info){8, 0, ac_image_info(AC_FORMAT_S16, shape[0], shape[1])});
            ac_function **split = test_function(), **join = test_function();
            ac_pyramid_params params = {border, .border_value = 255};
            CHECK_OK(ac_laplacian_pyramid_configure(src, pyramid, &params, split));
            CHECK_OK(ac_laplacian_reconstruct_configure(pyramid, dst, join));
            CHECK_OK(ac_function_run(*split));
            CHECK_OK(ac_function_run(*join));
            check_reference(dst, name, 0);
        }
    }
}

static void reference_pyramid(reference_case *row, bool orb)
{
    ac_pyramid_info info = {(int)case_number(row->parameters, "levels"),
                            orb ? AC_PYRAMID_SCALE_ORB : 0, *ac_tensor_get_info(row->in[0])};
    ac_pyramid *pyramid = test_pyramid(row->context, info);
    ac_pyramid_params params = {case_border(row->parameters),
                                .border_value = (int)case_number(row->parameters, "value")};
    CHECK_OK((orb ? ac_gaussian_pyramid_orb_configure : ac_gaussian_pyramid_half_configure)(
        row->in[0], pyramid, &params, row->function));
    row->out = ac_pyramid_level(pyramid, row->output[1] - '0');
}

REFERENCE_CASES(pyramid_half, 24)
{
    reference_pyramid(row, false);
}

REFERENCE_CASES(pyramid_orb, 5)
{
    reference_pyramid(row, true);
}

TEST(pyramids_refuse_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor_info image = ac_image_info(AC_FORMAT_U8, 20, 30);
    ac_tensor *src = test_tensor(context, image, NULL);
    ac_pyramid *half = test_pyramid(context, (ac_pyramid_info){3, 0, image});
    CHECK_ERROR(ac_gaussian_pyramid_orb_configure(src, half, NULL, NULL), AC_ERROR_INVALID,
                "is U8 [10,15], but must be U8 [17,26]");
    CHECK_ERROR(ac_laplacian_pyramid_configure(src, half, NULL, NULL), AC_ERROR_INVALID,
                "must be S16 [20,30]");
    CHECK_ERROR(ac_laplacian_reconstruct_configure(half, src, NULL), AC_ERROR_UNSUPPORTED, "S16");
    CHECK_ERROR(ac_gaussian_pyramid_half_configure(src, NULL, NULL, NULL), AC_ERROR_INVALID,
                "a pyramid is missing");
    ac_pyramid_params params = {.levels = 4};
    CHECK_ERROR(ac_gaussian_pyramid_half_configure(src, half, &params, NULL), AC_ERROR_INVALID,
                "levels is 4, but the pyramid has 3");
}
