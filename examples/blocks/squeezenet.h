/* "SqueezeNet: AlexNet-level accuracy with 50x fewer parameters and <0.5MB model size" (Iandola and
 * others, 2016), with torchvision's weight names. */
#pragma once

#include "basic.h"

static inline ac_tensor *fire(ac_layers *net, ac_tensor *x, int index, int squeeze, int expand)
{
    ac_layers_scope(net, "features.%d.", index);
    x = convolve_relu(net, x, "squeeze", squeeze, 1);
    return AC_CONCATENATE(net, convolve_relu(net, x, "expand1x1", expand, 1),
                          convolve_relu(net, x, "expand3x3", expand, 3));
}

static inline ac_tensor *squeezenet_head(ac_layers *net, ac_tensor *x)
{
    ac_layers_scope(net, NULL);
    return global_average(net, convolve_relu(net, x, "classifier.1", 1000, 1));
}
