/* AlexNet in the single column of "One weird trick for parallelizing convolutional neural networks"
 * (Krizhevsky, 2014), with torchvision's filters and weight names. */
#include "blocks/basic.h"
#include "utils/harness/classifier.h"

static ac_tensor *alexnet(ac_layers *net, ac_tensor *x)
{
    ac_convolution_layer first = {
        .filters = 64, .size = 11, .stride = 4, .padding = 2, .bias = true};
    x = ac_layer_relu(net, ac_layer_convolution(net, x, "features.0", first));
    x = max_pool(net, x, 3, 2, 0);
    x = convolve_relu(net, x, "features.3", 192, 5);
    x = max_pool(net, x, 3, 2, 0);
    x = convolve_relu(net, x, "features.6", 384, 3);
    x = convolve_relu(net, x, "features.8", 256, 3);
    x = convolve_relu(net, x, "features.10", 256, 3);
    x = max_pool(net, x, 3, 2, 0);
    x = ac_layer_relu(net, ac_layer_fully_connected(net, x, "classifier.1", 4096));
    x = ac_layer_relu(net, ac_layer_fully_connected(net, x, "classifier.4", 4096));
    return ac_layer_fully_connected(net, x, "classifier.6", 1000);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with AlexNet.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = alexnet,
    };
    return classifier_main(argc, argv, &network);
}
