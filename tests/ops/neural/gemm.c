#include "ops/activations.h"

static ac_tensor_info matrix(int rows, int columns, bool transposed)
{
    return ac_array_info(AC_TYPE_F32, transposed ? AC_LIST(columns, rows) : AC_LIST(rows, columns));
}

SWEEP(gemm, 131, ac_gemm_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_gemm_params *params = sweep_params(s, sizeof *params);
    params->alpha = sweep_one_in(s, 2) ? 0 : sweep_real(s, -2, 2);
    params->beta = sweep_one_in(s, 2) ? 1 : sweep_real(s, 0.1, 2);
    params->transpose_a = sweep_one_in(s, 3);
    params->transpose_b = sweep_one_in(s, 2);
    params->activation = sweep_activation(s);
    int n = sweep_length(s), m = sweep_int(s, 1, s->number % 16 == 5 ? 300 : 20);
    int k = sweep_int(s, 0, s->number % 16 == 8 ? 1200 : 20);

    array *a = sweep_input(s, matrix(m, k, params->transpose_a));
    array *b = sweep_input(s, matrix(k, n, params->transpose_b));
    ac_list addends[] = {AC_LIST(m, n), AC_LIST(n), AC_LIST(m, 1), {0}};
    int kind = sweep_int(s, 0, COUNT(addends));
    array *c = kind < COUNT(addends) ? sweep_input(s, ac_array_info(AC_TYPE_F32, addends[kind]))
                                     : sweep_no_input(s);
    array *dst = sweep_output(s, matrix(m, n, false));
    const float *left = a->values, *right = b->values;
    for (int i = 0; i < m * n; i++) {
        int row = i / n, column = i % n;
        double sum = 0;
        for (int j = 0; j < k; j++)
            sum += (double)left[params->transpose_a ? j * m + row : row * k + j] *
                   right[params->transpose_b ? column * k + j : j * n + column];
        sum *= params->alpha != 0 ? params->alpha : 1;
        sum += c ? params->beta * array_get(c, array_broadcast(c, dst, i)) : 0;
        array_set(dst, i, activate(params->activation, sum));
    }
    s->tolerance = 2e-5;
    s->implementation = "gemm";
}

SWEEP(fully_connected, 131,
      ac_fully_connected_configure(in[0], in[1], in[2], in[3], out[0], params, function))
{
    ac_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->activation = sweep_activation(s);
    int n = sweep_length(s), batch = sweep_int(s, 1, 7), middle = sweep_int(s, 2, 4);
    int last = sweep_int(s, 1, 30);
    bool flattens = sweep_one_in(s, 2);
    int k = flattens ? middle * last : last;
    ac_tensor_info info =
        ac_array_info(AC_TYPE_F32, flattens ? AC_LIST(batch, n) : AC_LIST(batch, middle, n));

    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(batch, middle, last)));
    array *weights = sweep_input(s, matrix(n, k, false));
    array *bias = sweep_one_in(s, 4) ? sweep_no_input(s)
                                     : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(n)));
    array *residual = sweep_one_in(s, 2) ? sweep_no_input(s) : sweep_input(s, info);
    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++) {
        double sum = (bias ? array_get(bias, i % n) : 0) + (residual ? array_get(residual, i) : 0);
        for (int j = 0; j < k; j++)
            sum += array_get(src, i / n * k + j) * array_get(weights, i % n * k + j);
        array_set(dst, i, activate(params->activation, sum));
    }
    s->tolerance = 2e-5;
    s->implementation = "gemm";
}

TEST(gemm_refuses_an_addend_that_it_would_ignore)
{
    ac_context *context = test_context();
    ac_tensor *square = test_tensor(context, matrix(2, 2, false), NULL);
    CHECK_ERROR(ac_gemm_configure(square, square, square, test_empty_tensor(context), NULL, NULL),
                AC_ERROR_INVALID, "c is given, but beta is 0");
}
