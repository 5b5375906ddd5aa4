#include "harness/sweep.h"

#include <math.h>

typedef struct region {
    const array *src;
    int64_t image, channel, pixels[2];
    float start[2], end[2]; /* scaled; y, then x */
} region;

typedef double bin_reference(const region *of, const ac_roi_params *params, const int *bin);

static double pixel(const region *of, int64_t y, int64_t x)
{
    return array_get(of->src, array_nhwc(of->src, of->image, y, x, of->channel));
}

static double sample(const region *of, double y, double x, bool largest)
{
    if (y < -1 || x < -1 || y > (double)of->pixels[0] || x > (double)of->pixels[1])
        return 0;
    double bottom = (double)of->pixels[0] - 1, right = (double)of->pixels[1] - 1;
    y = fmin(fmax(y, 0), bottom);
    x = fmin(fmax(x, 0), right);
    double result = largest ? -INFINITY : 0;
    for (int corner = 0; corner < 4; corner++) {
        double row = floor(y) + (corner >= 2), column = floor(x) + corner % 2;
        double term = (1 - fabs(y - row)) * (1 - fabs(x - column)) *
                      pixel(of, (int64_t)fmin(row, bottom), (int64_t)fmin(column, right));
        result = largest ? fmax(result, term) : result + term;
    }
    return result;
}

static double aligned_bin(const region *of, const ac_roi_params *params, const int *bin)
{
    bool moves = params->coordinates == AC_ROI_HALF_PIXEL, largest = params->kind;
    double start[2], step[2];
    int samples[2];
    for (int axis = 0; axis < 2; axis++) {
        double length = (double)of->end[axis] - of->start[axis];
        double size = (moves ? length : fmax(length, 1)) / params->size[axis];
        samples[axis] = params->sampling_ratio ? params->sampling_ratio : (int)ceil(size);
        if (samples[axis] < 1)
            return 0;
        step[axis] = size / samples[axis];
        start[axis] = of->start[axis] - 0.5 * moves + bin[axis] * size + step[axis] / 2;
    }
    double result = largest ? -INFINITY : 0;
    for (int i = 0; i < samples[0]; i++) {
        for (int j = 0; j < samples[1]; j++) {
            double value = sample(of, start[0] + i * step[0], start[1] + j * step[1], largest);
            result = largest ? fmax(result, value) : result + value / samples[0] / samples[1];
        }
    }
    return result;
}

static bool touches(const region *of, int axis, int bins, int bin, int64_t position)
{
    float start = roundf(of->start[axis]), at = (float)position - start;
    float size = fmaxf(roundf(of->end[axis]) - start + 1, 1) / (float)bins;
    return at + 1 > (float)bin * size && at < (float)(bin + 1) * size;
}

static double pooled_bin(const region *of, const ac_roi_params *params, const int *bin)
{
    double result = -INFINITY;
    for (int64_t y = 0; y < of->pixels[0]; y++)
        for (int64_t x = 0; touches(of, 0, params->size[0], bin[0], y) && x < of->pixels[1]; x++)
            if (touches(of, 1, params->size[1], bin[1], x))
                result = fmax(result, pixel(of, y, x));
    return isinf(result) ? 0 : result;
}

/* Fills a row of rois. Some are inverted, some reach outside, and some are nonsense. */
static bool draw_region(sweep *s, region *of, float *corners, float scale)
{
    for (int axis = 0; axis < 2; axis++) {
        corners[1 - axis] = sweep_real(s, -3, (double)of->pixels[axis]) / scale;
        corners[3 - axis] = corners[1 - axis] + sweep_real(s, -1, 14) / scale;
        of->start[axis] = corners[1 - axis] * scale;
        of->end[axis] = corners[3 - axis] * scale;
    }
    if (!sweep_one_in(s, 10))
        return true;
    int which = sweep_int(s, 0, 3);
    corners[which] = sweep_one_in(s, 2) ? NAN : 1e30f;
    return false;
}

static void make_case(sweep *s, ac_roi_params *params, bin_reference *reference)
{
    enum { IMAGES = 2, REGIONS = 4 };
    ac_layout layout = sweep_int(s, 0, 1);
    region of = {0};
    for (int axis = 0; axis < 2; axis++) {
        of.pixels[axis] = sweep_int(s, 1, 12);
        params->size[axis] = sweep_int(s, 1, 3);
    }
    params->spatial_scale = sweep_one_in(s, 2) ? 0.25f : 1;
    int channels = sweep_length(s), columns = sweep_int(s, 4, 5), used = REGIONS;
    of.src = sweep_input(
        s, nhwc_info(AC_TYPE_F32, layout, IMAGES, of.pixels[0], of.pixels[1], channels));
    array *rois = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(REGIONS, columns)));
    ac_data_type type = sweep_one_in(s, 2) ? AC_TYPE_S32 : AC_TYPE_S64;
    array *images = columns == 4 && !sweep_one_in(s, 4)
                        ? sweep_input(s, ac_array_info(type, AC_LIST(REGIONS)))
                        : sweep_no_input(s);
    if (sweep_one_in(s, 3))
        array_set(sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(2))), 0, --used);
    array *dst = sweep_output(
        s, nhwc_info(AC_TYPE_F32, layout, REGIONS, params->size[0], params->size[1], channels));

    for (int64_t i = 0; i < REGIONS; i++) {
        float *row = (float *)rois->values + i * columns;
        of.image = columns == 5 || images ? sweep_int(s, 0, IMAGES - 1) : 0;
        of.image = i < used ? of.image : IMAGES; /* which is no error in a row that is not in use */
        array_set(images ? images : rois, images ? i : i * columns, (double)of.image);
        if (!draw_region(s, &of, row + columns - 4, params->spatial_scale) || i >= used)
            continue;
        for (of.channel = 0; of.channel < channels; of.channel++)
            for (int y = 0; y < params->size[0]; y++)
                for (int x = 0; x < params->size[1]; x++)
                    array_set(dst, array_nhwc(dst, i, y, x, of.channel),
                              reference(&of, params, (int[]){y, x}));
    }
    s->implementation = "taps";
}

SWEEP(roi_align, 48, ac_roi_align_configure(in[0], in[1], in[2], in[3], out[0], params, function))
{
    ac_roi_params *params = sweep_params(s, sizeof *params);
    params->kind = s->number % 2;
    params->coordinates = s->number / 2 % 2;
    params->sampling_ratio = sweep_one_in(s, 2) ? 0 : sweep_int(s, 1, 5);
    s->tolerance = 1e-5;
    make_case(s, params, aligned_bin);
}

SWEEP(roi_pooling, 32,
      ac_roi_pooling_configure(in[0], in[1], in[2], in[3], out[0], params, function))
{
    make_case(s, sweep_params(s, sizeof(ac_roi_params)), pooled_bin);
}

TEST(bad_regions_are_refused)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 4, 4, 2)), NULL);
    ac_tensor *rois = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(3, 5)), NULL);
    ac_tensor *images = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(3)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_roi_align_configure(src, rois, images, NULL, dst, NULL, NULL), AC_ERROR_INVALID,
                "rois is F32 [3,5], but must be [regions,4]");
    CHECK_ERROR(ac_roi_pooling_configure(src, rois, NULL, images, dst, NULL, NULL),
                AC_ERROR_INVALID, "count is S32 [3], but must be S32 [2]");
    CHECK_ERROR(ac_roi_align_configure(src, rois, NULL, NULL, dst,
                                       &(ac_roi_params){.spatial_scale = -1}, NULL),
                AC_ERROR_INVALID, "spatial_scale is -1");
}
