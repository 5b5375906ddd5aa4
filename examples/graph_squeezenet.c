/* SqueezeNet 1.0: table 1 of the paper that blocks/squeezenet.h follows. */
#include "blocks/squeezenet.h"
#include "utils/harness/classifier.h"

static ac_tensor *squeezenet(ac_layers *net, ac_tensor *x)
{
    x = convolve_valid_relu(net, x, "features.0", 96, 7, 2);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 3, 16, 64);
    x = fire(net, x, 4, 16, 64);
    x = fire(net, x, 5, 32, 128);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 7, 32, 128);
    x = fire(net, x, 8, 48, 192);
    x = fire(net, x, 9, 48, 192);
    x = fire(net, x, 10, 64, 256);
    x = max_pool_rounding_up(net, x, 3);
    x = fire(net, x, 12, 64, 256);
    return squeezenet_head(net, x);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with SqueezeNet 1.0.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = squeezenet,
    };
    return classifier_main(argc, argv, &network);
}
