#include "ops/activations.h"

#include "core/activation.h"

#include <math.h>

ac_activation sweep_activation(sweep *s)
{
    ac_activation activation = {0};
    if (sweep_one_in(s, 2))
        return activation;
    activation.kind = sweep_int(s, 1, sweep_one_in(s, 2) ? 2 : AC_ACTIVATION_KINDS - 1);
    if (activation.kind == AC_ACTIVATION_SQRT || activation.kind == AC_ACTIVATION_THRESHOLDED_RELU)
        activation.kind = AC_ACTIVATION_RELU; /* these magnify a rounding error without bound */
    activation.a = sweep_real(s, 0.2, 0.7);
    activation.b = sweep_real(s, 0.8, 1.5);
    if (activation.kind == AC_ACTIVATION_CLAMP && s->number % 2)
        return (ac_activation){AC_ACTIVATION_CLAMP, activation.b, activation.a};
    return activation;
}

static double limit(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

double activate(ac_activation activation, double x)
{
    double a = activation.a, b = activation.b, a_or_one = a != 0 ? a : 1;
    switch (activation.kind) {
    case AC_ACTIVATION_NONE: return x;
    case AC_ACTIVATION_RELU: return x < 0 ? 0 : x;
    case AC_ACTIVATION_CLAMP: return limit(x, fmin(a, b), fmax(a, b));
    case AC_ACTIVATION_LEAKY_RELU: return x < 0 ? (a != 0 ? a : 0.01) * x : x;
    case AC_ACTIVATION_LOGISTIC: return 1 / (1 + exp(-x));
    case AC_ACTIVATION_TANH: return a_or_one * tanh((b != 0 ? b : 1) * x);
    case AC_ACTIVATION_LINEAR: return a_or_one * x + b;
    case AC_ACTIVATION_SOFT_RELU: return x > 40 ? x : log1p(exp(x));
    case AC_ACTIVATION_ELU: return x < 0 ? a_or_one * expm1(x) : x;
    case AC_ACTIVATION_ABS: return fabs(x);
    case AC_ACTIVATION_SQUARE: return x * x;
    case AC_ACTIVATION_SQRT: return sqrt(x);
    case AC_ACTIVATION_GELU: return x * erfc(-x / sqrt(2)) / 2;
    case AC_ACTIVATION_GELU_TANH:
        return x * (1 + tanh(sqrt(2 / acos(-1)) * (x + 0.044715 * x * x * x))) / 2;
    case AC_ACTIVATION_SILU: return x / (1 + exp(-a_or_one * x));
    case AC_ACTIVATION_HARD_SWISH: return x * limit(x + 3, 0, 6) / 6;
    case AC_ACTIVATION_HARD_SIGMOID:
        return limit(a == 0 ? x / 6 + (b != 0 ? b : 0.5) : a * x + b, 0, 1);
    case AC_ACTIVATION_SELU:
        return (b != 0 ? b : 1.0507009873554805) *
               (x < 0 ? (a != 0 ? a : 1.6732632423543772) * expm1(x) : x);
    case AC_ACTIVATION_CELU: return x < 0 ? a_or_one * expm1(x / a_or_one) : x;
    case AC_ACTIVATION_SOFTSIGN: return x / (1 + fabs(x));
    case AC_ACTIVATION_MISH: return x * tanh(log1p(exp(x)));
    case AC_ACTIVATION_THRESHOLDED_RELU: return x <= a ? 0 : x;
    }
    FAIL("no reference for activation %d", (int)activation.kind);
}
