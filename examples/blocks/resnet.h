/* Residual networks, with the weight names of torchvision and timm. As there, a bottleneck has its
 * stride in the 3x3 convolution. */
#pragma once

#include "basic.h"

typedef struct resnet_stage {
    int blocks, outputs;
    int width, groups; /* of a bottleneck's 3x3 convolution; no width means the basic block */
} resnet_stage;

static inline ac_tensor *basic_branch(ac_layers *net, ac_tensor *x, resnet_stage stage, int stride)
{
    x = convolve_normalize(net, x, "conv1", "bn1", kernel(stage.outputs, 3, stride));
    x = ac_layer_relu(net, x);
    return convolve_normalize(net, x, "conv2", "bn2", kernel(stage.outputs, 3, 1));
}

static inline ac_tensor *bottleneck(ac_layers *net, ac_tensor *x, resnet_stage stage, int stride)
{
    x = convolve_normalize(net, x, "conv1", "bn1", kernel(stage.width, 1, 1));
    x = ac_layer_relu(net, x);
    x = convolve_normalize(net, x, "conv2", "bn2", grouped(stage.width, 3, stride, stage.groups));
    x = ac_layer_relu(net, x);
    return convolve_normalize(net, x, "conv3", "bn3", kernel(stage.outputs, 1, 1));
}

static inline ac_tensor *residual_block(ac_layers *net, ac_tensor *x, resnet_stage stage,
                                        int stride)
{
    ac_tensor *shortcut = x;
    if (channels(x) != stage.outputs)
        shortcut = convolve_normalize(net, x, "downsample.0", "downsample.1",
                                      kernel(stage.outputs, 1, stride));
    x = stage.width ? bottleneck(net, x, stage, stride) : basic_branch(net, x, stage, stride);
    return ac_layer_relu(net, ac_layer_add(net, x, shortcut));
}

static inline ac_tensor *resnet(ac_layers *net, ac_tensor *x, const resnet_stage stages[4])
{
    x = ac_layer_relu(net, convolve_normalize(net, x, "conv1", "bn1", kernel(64, 7, 2)));
    x = max_pool(net, x, 3, 2, 1);
    for (int stage = 0; stage < 4; stage++) {
        for (int block = 0; block < stages[stage].blocks; block++) {
            ac_layers_scope(net, "layer%d.%d.", stage + 1, block);
            x = residual_block(net, x, stages[stage], stage > 0 && block == 0 ? 2 : 1);
        }
    }
    return imagenet_head(net, x, "fc");
}
