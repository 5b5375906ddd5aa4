#include "ops/vision/images.h"

#include <math.h>

static double position_in(const array *src, const array *dst, int axis, int64_t position,
                          ac_sampling sampling)
{
    double offset = sampling == AC_SAMPLING_CENTER ? 0.5 : 0;
    return ((double)position + offset) * (double)src->info.shape[axis] /
               (double)dst->info.shape[axis] -
           offset;
}

SWEEP(scale_bilinear, 131, ac_scale_configure(in[0], out[0], params, function))
{
    ac_scale_params *params = sweep_params(s, sizeof *params);
    params->sampling = sweep_int(s, 0, 1);
    params->border = s->number % 4;
    params->border_value = (float)sweep_int(s, 0, 255);
    array *src = sweep_image(s, 4);
    ac_tensor_info info = src->info;
    info.shape[0] = sweep_int(s, 1, 12);
    info.shape[1] = sweep_int(s, 1, src->info.shape[1] < 3 ? 1100 : 140);
    s->needs_output_infos = sweep_one_in(s, 2);
    if (!s->needs_output_infos) {
        params->height = (int)info.shape[0];
        params->width = (int)info.shape[1];
    }

    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        double y = position_in(src, dst, 0, i / info.channels / info.shape[1], params->sampling);
        double x = position_in(src, dst, 1, i / info.channels % info.shape[1], params->sampling);
        double sum = 0;
        for (int corner = 0; corner < 4; corner++) {
            int64_t row = (int64_t)floor(y) + corner / 2, column = (int64_t)floor(x) + corner % 2;
            sum += (1 - fabs(y - (double)row)) * (1 - fabs(x - (double)column)) *
                   array_pixel(src, row, column, (int)(i % info.channels), params->border,
                               params->border_value);
        }
        array_set(dst, i, sum);
    }
    s->tolerance = 1; /* positions are rounded to 1/256 */
    s->implementation = "bilinear";
}

SWEEP(scale_keeps_white_white, 8, ac_scale_configure(in[0], out[0], params, function))
{
    array *src = sweep_image(s, 4);
    sweep_fill(s, src, 255, 255);
    sweep_fill(s, sweep_output(s, ac_image_info(src->info.format, 7, 53)), 255, 255);
    s->needs_output_infos = true;
}
