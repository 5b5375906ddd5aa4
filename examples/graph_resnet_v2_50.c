/* The pre-activation ResNet-50 of "Identity Mappings in Deep Residual Networks" (He, Zhang, Ren and
 * Sun, 2016), with timm's weight names. */
#include "blocks/basic.h"
#include "utils/harness/classifier.h"

static ac_tensor *activate(ac_layers *net, ac_tensor *x, const char *name)
{
    return ac_layer_relu(net, ac_layer_batch_normalization(net, x, name, 0));
}

static ac_tensor *weigh(ac_layers *net, ac_tensor *x, const char *name, ac_convolution_layer layer)
{
    return convolve_normalize(net, x, name, NULL, layer);
}

static ac_tensor *residual_unit(ac_layers *net, ac_tensor *x, int width, int stride)
{
    ac_tensor *shortcut = x;
    x = activate(net, x, "norm1");
    if (channels(x) != 4 * width)
        shortcut = weigh(net, x, "downsample.conv", kernel(4 * width, 1, stride));
    x = weigh(net, x, "conv1", kernel(width, 1, 1));
    x = weigh(net, activate(net, x, "norm2"), "conv2", kernel(width, 3, stride));
    x = weigh(net, activate(net, x, "norm3"), "conv3", kernel(4 * width, 1, 1));
    return ac_layer_add(net, x, shortcut);
}

static ac_tensor *resnet_v2_50(ac_layers *net, ac_tensor *x)
{
    static const int units[] = {3, 4, 6, 3};
    x = max_pool(net, weigh(net, x, "stem.conv", kernel(64, 7, 2)), 3, 2, 1);
    for (int stage = 0; stage < 4; stage++) {
        for (int unit = 0; unit < units[stage]; unit++) {
            ac_layers_scope(net, "stages.%d.blocks.%d.", stage, unit);
            x = residual_unit(net, x, 64 << stage, stage > 0 && unit == 0 ? 2 : 1);
        }
    }
    ac_layers_scope(net, NULL);
    x = global_average(net, activate(net, x, "norm"));
    return convolve(net, x, "head.fc", 1000, 1);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with the pre-activation ResNet-50.",
        .input = {.size = 224, .crop = 0.95f, FROM_MINUS_1_TO_1},
        .build = resnet_v2_50,
    };
    return classifier_main(argc, argv, &network);
}
