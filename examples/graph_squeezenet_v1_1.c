/* SqueezeNet 1.1, which does less work than 1.0: it starts smaller, and pools earlier. */
#include "blocks/squeezenet.h"
#include "utils/harness/classifier.h"

static ac_tensor *squeezenet_v1_1(ac_layers *net, ac_tensor *x)
{
    x = convolve_valid_relu(net, x, "features.0", 64, 3, 2);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 3, 16, 64);
    x = fire(net, x, 4, 16, 64);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 6, 32, 128);
    x = fire(net, x, 7, 32, 128);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 9, 48, 192);
    x = fire(net, x, 10, 48, 192);
    x = fire(net, x, 11, 64, 256);
    x = fire(net, x, 12, 64, 256);
    return squeezenet_head(net, x);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with SqueezeNet 1.1.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = squeezenet_v1_1,
    };
    return classifier_main(argc, argv, &network);
}
