/* Depthwise separable convolutions and MobileNet's body, with timm's weight names. */
#pragma once

#include "basic.h"

static inline ac_tensor *convolve_relu6(ac_layers *net, ac_tensor *x, const char *name,
                                        const char *normalization, ac_convolution_layer layer)
{
    layer.activation = (ac_activation){AC_ACTIVATION_CLAMP, 0, 6};
    return convolve_normalize(net, x, name, normalization, layer);
}

static inline ac_tensor *depthwise(ac_layers *net, ac_tensor *x, const char *normalization,
                                   int stride)
{
    return convolve_relu6(net, x, "conv_dw", normalization,
                          grouped(channels(x), 3, stride, channels(x)));
}

enum { MOBILENET_STAGES = 5 };

/* Gives what each stage ends with: from a half of the input's size down to a 32nd. */
static inline void mobilenet_body(ac_layers *net, ac_tensor *x, ac_tensor *ends[MOBILENET_STAGES])
{
    static const struct {
        int filters, blocks, stride;
    } stages[MOBILENET_STAGES] = {{64, 1, 1}, {128, 2, 2}, {256, 2, 2}, {512, 6, 2}, {1024, 2, 2}};

    x = convolve_relu6(net, x, "conv_stem", "bn1", kernel(32, 3, 2));
    for (int stage = 0; stage < MOBILENET_STAGES; stage++) {
        for (int block = 0; block < stages[stage].blocks; block++) {
            ac_layers_scope(net, "blocks.%d.%d.", stage, block);
            x = depthwise(net, x, "bn1", block == 0 ? stages[stage].stride : 1);
            x = convolve_relu6(net, x, "conv_pw", "bn2", kernel(stages[stage].filters, 1, 1));
        }
        ends[stage] = x;
    }
}
