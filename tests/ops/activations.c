#include "ops/activations.h"

#include "core/activation.h"

#include <math.h>

ac_activation sweep_activation(sweep *s)
{
    ac_activation activation = {0};
    if (sweep_one_in(s, 2))
        return activation;
    activation.kind = sweep_int(s, 1, sweep_one_in(s, 2) ? 2 : AC_ACTIVATION_KINDS - 1);
    activation.a = sweep_real(s, 0.2, 0.7);
    activation.b = sweep_real(s, 0.8, 1.5);
    return activation;
}

double activate(ac_activation activation, double x)
{
    double a = activation.a, b = activation.b;
    switch (activation.kind) {
    case AC_ACTIVATION_NONE: return x;
    case AC_ACTIVATION_RELU: return x < 0 ? 0 : x;
    case AC_ACTIVATION_CLAMP: return x < a ? a : x > b ? b : x;
    case AC_ACTIVATION_LEAKY_RELU: return x < 0 ? a * x : x;
    case AC_ACTIVATION_LOGISTIC: return 1 / (1 + exp(-x));
    case AC_ACTIVATION_TANH: return (a != 0 ? a : 1) * tanh((b != 0 ? b : 1) * x);
    case AC_ACTIVATION_LINEAR: return a * x + b;
    }
    FAIL("no reference for activation %d", (int)activation.kind);
}
