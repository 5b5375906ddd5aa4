/* LeNet-5, after "Gradient-Based Learning Applied to Document Recognition" (LeCun, Bottou, Bengio
 * and Haffner, 1998). Its weights and a digit are linked in, so it runs anywhere as it is. */
#include "utils/harness/classifier.h"

static ac_tensor *convolve(ac_layers *net, ac_tensor *x, const char *name, int filters, int padding)
{
    ac_convolution_layer layer = {.filters = filters, .size = 5, .padding = padding, .bias = true};
    return ac_layer_relu(net, ac_layer_convolution(net, x, name, layer));
}

static ac_tensor *lenet(ac_layers *net, ac_tensor *x)
{
    const ac_pooling_layer halve = {.kind = AC_POOLING_MAX, .size = 2, .stride = 2};
    x = ac_layer_pooling(net, convolve(net, x, "conv1", 6, 2), halve);
    x = ac_layer_pooling(net, convolve(net, x, "conv2", 16, 0), halve);
    x = convolve(net, x, "conv3", 120, 0);
    x = ac_layer_relu(net, ac_layer_fully_connected(net, x, "fc1", 84));
    return ac_layer_fully_connected(net, x, "fc2", 10);
}

/* The build makes this of data/lenet. */
extern const embedded_file lenet_files[];

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Reads a handwritten digit, white on black, with LeNet-5.",
        .size = 28,
        .channels = 1,
        .crop = 1,
        .deviation = {1},
        .build = lenet,
        .embedded = lenet_files,
    };
    return classifier_main(argc, argv, &network);
}
