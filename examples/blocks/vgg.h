/* "Very Deep Convolutional Networks for Large-Scale Image Recognition" (Simonyan and Zisserman,
 * 2014), with timm's weight names. Its two large fully connected layers are convolutions. */
#pragma once

#include "basic.h"

/* `depths` counts the convolutions before each pooling. */
static inline ac_tensor *vgg(ac_layers *net, ac_tensor *x, const int depths[5])
{
    static const int filters[] = {64, 128, 256, 512, 512};
    int index = 0; /* PyTorch's numbers also count the ReLUs and the poolings */
    for (int stage = 0; stage < 5; stage++, index++) {
        for (int i = 0; i < depths[stage]; i++, index += 2)
            x = convolve_relu(net, x, NAMED("features.%d", index), filters[stage], 3);
        x = max_pool(net, x, 2, 2, 0);
    }
    x = convolve_valid_relu(net, x, "pre_logits.fc1", 4096, 7, 1);
    x = convolve_valid_relu(net, x, "pre_logits.fc2", 4096, 1, 1);
    return ac_layer_fully_connected(net, x, "head.fc", 1000);
}
