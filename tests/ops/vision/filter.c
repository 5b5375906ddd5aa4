#include "ops/vision/images.h"

#include <math.h>

SWEEP(gaussian5x5, 131, ac_gaussian5x5_configure(in[0], out[0], params, function))
{
    static const int weights[] = {1, 4, 6, 4, 1};
    ac_filter_params *params = sweep_params(s, sizeof *params);
    params->border = s->number % 4;
    params->border_value = sweep_int(s, 0, 255);
    array *src = sweep_image(s, 4);
    if (sweep_one_in(s, 10))
        sweep_fill(s, src, 255, 255);
    array *dst = sweep_output(s, src->info);
    if (params->border == AC_BORDER_UNDEFINED)
        dst->info.undefined_margin = (ac_padding){2, 2, 2, 2};

    int64_t channels = src->info.channels, width = src->info.shape[1];
    for (int64_t i = 0; i < dst->count; i++) {
        double sum = 0;
        for (int tap = 0; tap < 25; tap++)
            sum += weights[tap / 5] * weights[tap % 5] *
                   array_pixel(src, i / channels / width + tap / 5 - 2,
                               i / channels % width + tap % 5 - 2, (int)(i % channels),
                               params->border, params->border_value);
        array_set(dst, i, floor(sum / 256));
    }
    s->implementation = "stencil";
}

REFERENCE_CASES(gaussian5x5, 3)
{
    ac_filter_params params = {case_border(row->parameters),
                               (int)case_number(row->parameters, "value")};
    CHECK_OK(ac_gaussian5x5_configure(row->in[0], row->out, &params, row->function));
}
