#include "ops/vision/images.h"

#include <math.h>
#include <string.h>

/* Two inputs of every size up to `limit`, with zeros and both extremes among them. */
static void draw_gradients(sweep *s, ac_data_type type, double limit)
{
    int height = sweep_int(s, 1, 4);
    ac_tensor_info info = ac_array_info(type, AC_LIST(height, sweep_length(s)));
    info.channels = sweep_one_in(s, 4) ? 3 : 1;
    for (int axis = 0; axis < 2; axis++) {
        array *gradients = sweep_input(s, info);
        for (int64_t i = 0; i < gradients->count; i++) {
            double size = fmin(pow(limit, sweep_real(s, 0, 1.2)), limit + 1) - 1;
            array_set(gradients, i, sweep_one_in(s, 2) ? size : -size);
        }
    }
    s->implementation = "elementwise";
}

SWEEP(magnitude, 64, ac_magnitude_configure(in[0], in[1], out[0], params, function))
{
    ac_magnitude_params *params = sweep_params(s, sizeof *params);
    params->norm = s->number % 2;
    bool is_short = s->number % 4 < 2, is_huge = !is_short && sweep_one_in(s, 2);
    draw_gradients(s, is_short ? AC_TYPE_S16 : AC_TYPE_S32,
                   is_short  ? 0x1p15
                   : is_huge ? 0x1p31
                             : 0x1p19);
    array *dst = sweep_output(s, s->inputs[0].info);
    for (int64_t i = 0; i < dst->count; i++) {
        double x = array_get(&s->inputs[0], i), y = array_get(&s->inputs[1], i);
        array_set(dst, i, params->norm == AC_GRADIENT_L2 ? hypot(x, y) : fabs(x) + fabs(y));
    }
    s->passes_through_floats = is_huge && params->norm == AC_GRADIENT_L2;
    s->tolerance = s->passes_through_floats ? 0x1p31 * 1e-6 : 0;
    s->in_place = true;
}

SWEEP(phase, 64, ac_phase_configure(in[0], in[1], out[0], params, function))
{
    ac_phase_params *params = sweep_params(s, sizeof *params);
    params->range = s->number % 2;
    bool is_short = s->number % 4 < 2;
    draw_gradients(s, is_short ? AC_TYPE_S16 : AC_TYPE_S32, is_short ? 0x1p15 : 0x1p31);
    ac_tensor_info info =
        ac_array_info(AC_TYPE_U8, AC_LIST(s->inputs[0].info.shape[0], sweep_length(s)));
    info.channels = s->inputs[0].info.channels;
    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        double angle = atan2(array_get(&s->inputs[1], i), array_get(&s->inputs[0], i)) / M_PI;
        if (params->range == AC_PHASE_SIGNED)
            angle = (angle < 0 ? angle + 2 : angle) * 128;
        else
            angle = (angle < 0 ? angle + 1 : angle) * 180;
        if (fabs(angle - floor(angle) - 0.5) < 0.001) { /* a tie may go either way */
            array_set(&s->inputs[0], i, 0);
            array_set(&s->inputs[1], i, 0);
            angle = 0;
        }
        array_set(dst, i, fmod(round(angle), 256));
    }
}

REFERENCE_CASES(magnitude, 2)
{
    ac_magnitude_params params = {(int)case_number(row->parameters, "norm") - 1};
    CHECK_OK(ac_magnitude_configure(row->in[0], row->in[1], row->out, &params, row->function));
}

REFERENCE_CASES(phase, 2)
{
    bool is_unsigned = strstr(row->parameters, "unsigned");
    ac_phase_params params = {is_unsigned ? AC_PHASE_UNSIGNED : AC_PHASE_SIGNED};
    row->period = is_unsigned ? 180 : 256;
    CHECK_OK(ac_phase_configure(row->in[0], row->in[1], row->out, &params, row->function));
}

TEST(magnitude_refuses_unlike_gradients)
{
    ac_tensor *dx = test_tensor(test_context(), ac_image_info(AC_FORMAT_S16, 4, 5), NULL);
    ac_tensor *dy = test_tensor(test_context(), ac_image_info(AC_FORMAT_S16, 1, 5), NULL);
    CHECK_ERROR(ac_magnitude_configure(dx, dy, test_empty_tensor(test_context()), NULL, NULL),
                AC_ERROR_INVALID, "dy is S16 [1,5], but must be S16 [4,5]");
}
