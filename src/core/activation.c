#include "core/activation.h"

#include "base/common.h"

#include <math.h>

const char *const ac_activation_names[] = {"none",         "relu",
                                           "clamp",        "leaky_relu",
                                           "logistic",     "tanh",
                                           "linear",       "soft_relu",
                                           "elu",          "abs",
                                           "square",       "sqrt",
                                           "gelu",         "gelu_tanh",
                                           "silu",         "hard_swish",
                                           "hard_sigmoid", "selu",
                                           "celu",         "softsign",
                                           "mish",         "thresholded_relu"};

const char *ac_activation_name(ac_activation_kind kind)
{
    return AC_NAME_OF(ac_activation_names, kind);
}

static float or_default(float value, float otherwise)
{
    return value != 0 ? value : otherwise;
}

ac_activation ac_activation_resolved(ac_activation activation)
{
    ac_activation_kind kind = activation.kind;
    float a = activation.a, b = activation.b;
    switch (kind) {
    case AC_ACTIVATION_CLAMP: return a > b ? (ac_activation){kind, b, a} : activation;
    case AC_ACTIVATION_LEAKY_RELU: return (ac_activation){kind, or_default(a, 0.01f), b};
    case AC_ACTIVATION_LINEAR: return (ac_activation){kind, or_default(a, 1), b};
    case AC_ACTIVATION_TANH:
    case AC_ACTIVATION_ELU:
    case AC_ACTIVATION_SILU:
    case AC_ACTIVATION_CELU: return (ac_activation){kind, or_default(a, 1), or_default(b, 1)};
    case AC_ACTIVATION_SELU:
        return (ac_activation){kind, or_default(a, 1.67326324f), or_default(b, 1.05070099f)};
    case AC_ACTIVATION_HARD_SIGMOID:
        return a == 0 ? (ac_activation){kind, 1.f / 6, or_default(b, 0.5f)} : activation;
    default: return activation;
    }
}

bool ac_activation_bounds(ac_activation activation, float *low, float *high)
{
    activation = ac_activation_resolved(activation);
    bool clamps = activation.kind == AC_ACTIVATION_CLAMP;
    *low = clamps ? activation.a : activation.kind == AC_ACTIVATION_RELU ? 0 : -INFINITY;
    *high = clamps ? activation.b : INFINITY;
    return activation.kind <= AC_ACTIVATION_CLAMP;
}
