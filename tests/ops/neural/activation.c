#include "core/activation.h"
#include "ops/activations.h"

#include <math.h>

static void expect_activated(sweep *s, const array *src, ac_activation activation)
{
    *(ac_activation *)sweep_params(s, sizeof activation) = activation;
    array *dst = sweep_output(s, src->info);
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, activate(activation, array_get(src, i)));
    s->tolerance = 1e-6;
    s->in_place = true;
    s->implementation = "elementwise";
}

SWEEP(activation, 131, ac_activation_configure(in[0], out[0], params, function))
{
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, sweep_shape(s, sweep_int(s, 0, 5))));
    double reach = pow(10, sweep_int(s, -3, 1));
    sweep_fill(s, src, -reach, 2 * reach);
    expect_activated(s, src, (ac_activation){s->number % AC_ACTIVATION_KINDS, 0.5f, 1.5f});
}

SWEEP(activation_of_extremes, 4 * AC_ACTIVATION_KINDS,
      ac_activation_configure(in[0], out[0], params, function))
{
    static const double values[] = {NAN, -200, -90, -20, 0, 1e-30, 10, 20, 90, 200};
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(COUNT(values))));
    for (int i = 0; i < COUNT(values); i++)
        array_set(src, i, values[i]);
    expect_activated(s, src, (ac_activation){s->number % AC_ACTIVATION_KINDS, 1, 1});
}

SWEEP(activation_with_default_parameters, 4 * AC_ACTIVATION_KINDS,
      ac_activation_configure(in[0], out[0], params, function))
{
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(sweep_length(s))));
    sweep_fill(s, src, -6, 2);
    ac_activation_kind kind = s->number % AC_ACTIVATION_KINDS;
    expect_activated(s, src, (ac_activation){kind, .a = kind == AC_ACTIVATION_CLAMP ? 6 : 0});
}

/* An exponential of 2 x overflows here. */
SWEEP(activation_tanh_of_large_values_is_one, 1,
      ac_activation_configure(in[0], out[0], params, function))
{
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(10)));
    for (int i = 0; i < src->count; i++)
        array_set(src, i, 10 * i);
    expect_activated(s, src, (ac_activation){AC_ACTIVATION_TANH, 1, 1});
}

SWEEP(snake, 40, ac_snake_configure(in[0], in[1], in[2], out[0], function))
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, sweep_shape(s, 3));
    int64_t width = info.shape[2];
    array *src = sweep_input(s, info);
    array *frequency = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(width)));
    array *gain = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(info.shape[1], 1)));
    double highest = (const double[]){3, 50, 2000, 1e6}[s->number % 4];
    sweep_fill(s, frequency, -highest, highest);
    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        double x = array_get(src, i),
               sine = sin((double)(float)(x * array_get(frequency, i % width)));
        array_set(dst, i, x + array_get(gain, i / width % info.shape[1]) * sine * sine);
    }
    s->tolerance = 1e-6;
    s->in_place = true;
}
