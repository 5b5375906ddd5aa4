#include "ops/activations.h"

#include <math.h>

SWEEP(batch_normalization, 131,
      ac_batch_normalization_configure(in[0], in[1], in[2], in[3], in[4], out[0], params, function))
{
    ac_batch_normalization_params *params = sweep_params(s, sizeof *params);
    params->epsilon = sweep_one_in(s, 2) ? 0 : 0.01f;
    params->activation = sweep_activation(s);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, sweep_shape(s, sweep_int(s, 2, 5)));
    info.layout = sweep_int(s, 0, 1);
    int axis = info.layout == AC_LAYOUT_NCHW ? 1 : info.rank - 1;
    int64_t channels = info.shape[axis], inner = 1;
    while (++axis < info.rank)
        inner *= info.shape[axis];

    ac_tensor_info vector = ac_array_info(AC_TYPE_F32, AC_LIST(channels));
    array *src = sweep_input(s, info), *mean = sweep_input(s, vector);
    array *variance = sweep_input(s, vector);
    array *beta = sweep_one_in(s, 4) ? sweep_no_input(s) : sweep_input(s, vector);
    array *gamma = sweep_one_in(s, 4) ? sweep_no_input(s) : sweep_input(s, vector);
    sweep_fill(s, variance, 0.05, 2);

    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t c = i / inner % channels;
        double value = (array_get(src, i) - array_get(mean, c)) /
                       sqrt(array_get(variance, c) + (params->epsilon != 0 ? 0.01 : 1e-5));
        value = value * (gamma ? array_get(gamma, c) : 1) + (beta ? array_get(beta, c) : 0);
        array_set(dst, i, activate(params->activation, value));
    }
    s->tolerance = 2e-6;
    s->in_place = true;
    s->implementation = "elementwise";
}

SWEEP(fuse_batch_normalization, 32,
      ac_fuse_batch_normalization_configure(in[0], in[1], in[2], in[3], in[4], in[5], out[0],
                                            out[1], params, function))
{
    array *weights = sweep_input(s, ac_array_info(AC_TYPE_F32, sweep_shape(s, sweep_int(s, 2, 4))));
    ac_tensor_info vector = ac_array_info(AC_TYPE_F32, AC_LIST(weights->info.shape[0]));
    array *mean = sweep_input(s, vector), *variance = sweep_input(s, vector);
    array *beta = sweep_input(s, vector), *gamma = sweep_input(s, vector);
    array *bias = sweep_one_in(s, 2) ? sweep_no_input(s) : sweep_input(s, vector);
    sweep_fill(s, variance, 0.05, 2);

    array *fused_weights = sweep_output(s, weights->info), *fused_bias = sweep_output(s, vector);
    for (int64_t i = 0; i < weights->count; i++) {
        int64_t c = i / (weights->count / mean->count);
        double scale = array_get(gamma, c) / sqrt(array_get(variance, c) + 1e-5);
        array_set(fused_weights, i, array_get(weights, i) * scale);
        array_set(fused_bias, c,
                  ((bias ? array_get(bias, c) : 0) - array_get(mean, c)) * scale +
                      array_get(beta, c));
    }
    s->tolerance = 1e-6;
}
