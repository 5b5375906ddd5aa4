#include "core/activation.h"

#include "base/common.h"

#include <math.h>

const char *const ac_activation_names[] = {"none",     "relu", "clamp", "leaky_relu",
                                           "logistic", "tanh", "linear"};

const char *ac_activation_name(ac_activation_kind kind)
{
    return AC_NAME_OF(ac_activation_names, kind);
}

ac_activation ac_activation_resolved(ac_activation activation)
{
    if (activation.kind == AC_ACTIVATION_TANH) {
        activation.a = activation.a != 0 ? activation.a : 1;
        activation.b = activation.b != 0 ? activation.b : 1;
    }
    return activation;
}

bool ac_activation_bounds(ac_activation activation, float *low, float *high)
{
    bool clamps = activation.kind == AC_ACTIVATION_CLAMP;
    *low = clamps ? activation.a : activation.kind == AC_ACTIVATION_RELU ? 0 : -INFINITY;
    *high = clamps ? activation.b : INFINITY;
    return activation.kind <= AC_ACTIVATION_CLAMP;
}
