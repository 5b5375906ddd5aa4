/* ResNet-18, from "Deep Residual Learning for Image Recognition" (He, Zhang, Ren and Sun, 2015). */
#include "utils/harness/classifier.h"

static ac_tensor *convolve_and_normalize(ac_layers *net, ac_tensor *x, const char *convolution,
                                         const char *normalization, int filters, int size,
                                         int stride)
{
    ac_convolution_layer layer = {
        .filters = filters, .size = size, .stride = stride, .padding = size / 2};
    x = ac_layer_convolution(net, x, convolution, layer);
    return ac_layer_batch_normalization(net, x, normalization, 0);
}

static ac_tensor *residual_block(ac_layers *net, ac_tensor *x, int filters, int stride)
{
    ac_tensor *shortcut = x;
    if (stride > 1)
        shortcut =
            convolve_and_normalize(net, x, "downsample.0", "downsample.1", filters, 1, stride);
    x = ac_layer_relu(net, convolve_and_normalize(net, x, "conv1", "bn1", filters, 3, stride));
    x = convolve_and_normalize(net, x, "conv2", "bn2", filters, 3, 1);
    return ac_layer_relu(net, ac_layer_add(net, x, shortcut));
}

static ac_tensor *resnet18(ac_layers *net, ac_tensor *x)
{
    x = ac_layer_relu(net, convolve_and_normalize(net, x, "conv1", "bn1", 64, 7, 2));
    x = ac_layer_pooling(net, x, (ac_pooling_layer){.size = 3, .stride = 2, .padding = 1});
    for (int stage = 1; stage <= 4; stage++) {
        for (int block = 0; block < 2; block++) {
            ac_layers_scope(net, "layer%d.%d.", stage, block);
            x = residual_block(net, x, 32 << stage, stage > 1 && block == 0 ? 2 : 1);
        }
    }
    ac_layers_scope(net, "%s", "");
    x = ac_layer_pooling(net, x, (ac_pooling_layer){.kind = AC_POOLING_AVERAGE});
    return ac_layer_fully_connected(net, x, "fc", 1000);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with ResNet-18; scripts/fetch_weights.py gets the weights.",
        .size = 224,
        .channels = 3,
        .crop = 0.95f,
        IMAGENET_STATISTICS,
        .build = resnet18,
    };
    return classifier_main(argc, argv, &network);
}
