/* A small network for MNIST's digits, with the layers and weight names of PyTorch's example. */
#include "blocks/basic.h"
#include "utils/harness/classifier.h"

static ac_tensor *mnist(ac_layers *net, ac_tensor *x)
{
    x = convolve_valid_relu(net, x, "conv1", 32, 3, 1);
    x = convolve_valid_relu(net, x, "conv2", 64, 3, 1);
    x = max_pool(net, x, 2, 2, 0);
    x = ac_layer_relu(net, ac_layer_fully_connected(net, x, "fc1", 128));
    return ac_layer_fully_connected(net, x, "fc2", 10);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Reads a handwritten digit, white on black.",
        .input =
            {.size = 28, .is_grey = true, .crop = 1, .mean = {0.1307f}, .deviation = {0.3081f}},
        .build = mnist,
    };
    return classifier_main(argc, argv, &network);
}
