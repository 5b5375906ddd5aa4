/* The twelve layers that enhance a phone's photos in "DSLR-Quality Photos on Mobile Devices with
 * Deep Convolutional Networks" (Ignatov, Kobyshev, Timofte, Vanhoey and Van Gool, 2017). */
#include "blocks/basic.h"
#include "utils/harness/restorer.h"

static ac_tensor *residual_block(ac_layers *net, ac_tensor *x)
{
    ac_convolution_layer layer = {.filters = 64, .size = 3, .bias = true};
    ac_tensor *y = ac_layer_relu(net, convolve_normalize(net, x, "conv1", "bn1", layer));
    y = ac_layer_relu(net, convolve_normalize(net, y, "conv2", "bn2", layer));
    return ac_layer_add(net, x, y);
}

static ac_tensor *resnet12(ac_layers *net, ac_tensor *x)
{
    x = convolve_relu(net, x, "conv1", 64, 9);
    for (int block = 0; block < 4; block++) {
        ac_layers_scope(net, "blocks.%d.", block);
        x = residual_block(net, x);
    }
    ac_layers_scope(net, NULL);
    x = convolve_relu(net, x, "conv2", 64, 3);
    x = convolve_relu(net, x, "conv3", 64, 3);
    x = convolve(net, x, "conv4", 3, 9);
    x = ac_layer_activation(net, x, (ac_activation){.kind = AC_ACTIVATION_TANH});
    return ac_layer_activation(net, x, (ac_activation){AC_ACTIVATION_LINEAR, 0.58f, 0.5f});
}

int main(int argc, char **argv)
{
    static const restorer network = {
        .summary = "Enhances a photo with a residual network of twelve layers.",
        .size = 128,
        .build = resnet12,
    };
    return restorer_main(argc, argv, &network);
}
