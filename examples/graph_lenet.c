/* LeNet-5, after "Gradient-Based Learning Applied to Document Recognition" (LeCun, Bottou, Bengio
 * and Haffner, 1998). Its weights and a digit are linked in, so it runs anywhere as it is. */
#include "blocks/basic.h"
#include "utils/harness/classifier.h"

static ac_tensor *lenet(ac_layers *net, ac_tensor *x)
{
    x = max_pool(net, convolve_relu(net, x, "conv1", 6, 5), 2, 2, 0);
    x = max_pool(net, convolve_valid_relu(net, x, "conv2", 16, 5, 1), 2, 2, 0);
    x = convolve_valid_relu(net, x, "conv3", 120, 5, 1);
    x = ac_layer_relu(net, ac_layer_fully_connected(net, x, "fc1", 84));
    return ac_layer_fully_connected(net, x, "fc2", 10);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Reads a handwritten digit, white on black, with LeNet-5.",
        .input = {.size = 28, .is_grey = true, .crop = 1},
        .build = lenet,
        .embedded = lenet_files,
    };
    return classifier_main(argc, argv, &network);
}
