/* MobileNetV2, from "MobileNetV2: Inverted Residuals and Linear Bottlenecks" (Sandler, Howard, Zhu,
 * Zhmoginov and Chen, 2018), with timm's weight names. */
#include "blocks/mobilenet.h"
#include "utils/harness/classifier.h"

static ac_tensor *inverted_residual(ac_layers *net, ac_tensor *x, int expansion, int filters,
                                    int stride)
{
    if (expansion == 1)
        return convolve_normalize(net, depthwise(net, x, "bn1", stride), "conv_pw", "bn2",
                                  kernel(filters, 1, 1));
    ac_tensor *y = convolve_relu6(net, x, "conv_pw", "bn1", kernel(expansion * channels(x), 1, 1));
    y = depthwise(net, y, "bn2", stride);
    y = convolve_normalize(net, y, "conv_pwl", "bn3", kernel(filters, 1, 1));
    return stride == 1 && channels(x) == filters ? ac_layer_add(net, y, x) : y;
}

static ac_tensor *mobilenet_v2(ac_layers *net, ac_tensor *x)
{
    static const struct stage {
        int expansion, filters, blocks, stride;
    } stages[] = {
        {1, 16, 1, 1},  /* 112x112 */
        {6, 24, 2, 2},  /* 56x56 */
        {6, 32, 3, 2},  /* 28x28 */
        {6, 64, 4, 2},  /* 14x14 */
        {6, 96, 3, 1},  /* 14x14 */
        {6, 160, 3, 2}, /* 7x7 */
        {6, 320, 1, 1}, /* 7x7 */
    };
    x = convolve_relu6(net, x, "conv_stem", "bn1", kernel(32, 3, 2));
    for (int i = 0; i < 7; i++) {
        struct stage stage = stages[i];
        for (int block = 0; block < stage.blocks; block++) {
            ac_layers_scope(net, "blocks.%d.%d.", i, block);
            x = inverted_residual(net, x, stage.expansion, stage.filters,
                                  block == 0 ? stage.stride : 1);
        }
    }
    ac_layers_scope(net, NULL);
    x = convolve_relu6(net, x, "conv_head", "bn2", kernel(1280, 1, 1));
    return imagenet_head(net, x, "classifier");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with MobileNetV2.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = mobilenet_v2,
    };
    return classifier_main(argc, argv, &network);
}
