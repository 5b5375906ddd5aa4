#include <math.h>

#include "harness/sweep.h"

/* Values of one sign, zeros alone, ties between two bytes, or one that is not finite. */
static void draw_values(sweep *s, array *src)
{
    int kind = sweep_int(s, 0, 7);
    sweep_fill(s, src, kind == 0 ? 1 : kind == 2 ? 0 : -3, kind == 1 ? -1 : kind == 2 ? 0 : 7);
    if (kind == 3 && src->count > 2) {
        float scale = sweep_real(s, 0.01, 3);
        for (int64_t i = 0; i < src->count; i++)
            array_set(src, i, ((float)sweep_int(s, -100, 154) + 0.5f) * scale);
        array_set(src, 0, -100 * scale);
        array_set(src, 1, 155 * scale);
    }
    if (kind == 4 && src->count) {
        const float odd[] = {NAN, -NAN, INFINITY, -INFINITY};
        int place = sweep_int(s, 0, (int)src->count - 1);
        array_set(src, place, odd[sweep_int(s, 0, 3)]);
    }
}

SWEEP(dynamic_quantization, 120,
      ac_dynamic_quantization_configure(in[0], out[0], out[1], out[2], function))
{
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 4));
    if (s->number % 20 == 7)
        shape = s->number == 7 ? AC_LIST(3, 0) : AC_LIST(37, 1100);
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    draw_values(s, src);

    float low = 0, high = 0;
    for (int64_t i = 0; i < src->count; i++) {
        float value = (float)array_get(src, i);
        low = value < low || isnan(value) ? value : low;
        high = value > high ? value : high;
    }
    float scale = high == low ? 1 : isfinite(high - low) ? (high - low) / 255 : NAN;
    float zero_point = isfinite(scale) ? nearbyintf(-low / scale) : 0;
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_U8, shape));
    for (int64_t i = 0; isfinite(scale) && i < src->count; i++) {
        float level = nearbyintf((float)array_get(src, i) / scale) + zero_point;
        array_set(dst, i, fminf(fmaxf(level, 0), 255));
    }
    array_set(sweep_output(s, ac_array_info(AC_TYPE_F32, (ac_list){0})), 0, scale);
    array_set(sweep_output(s, ac_array_info(AC_TYPE_U8, (ac_list){0})), 0, zero_point);
}
