/* ResNeXt-50 (32x4d), from "Aggregated Residual Transformations for Deep Neural Networks" (Xie,
 * Girshick, Dollar, Tu and He, 2016). */
#include "blocks/resnet.h"
#include "utils/harness/classifier.h"

static ac_tensor *resnext50(ac_layers *net, ac_tensor *x)
{
    static const resnet_stage stages[] = {
        {.blocks = 3, .width = 128, .groups = 32, .outputs = 256},
        {.blocks = 4, .width = 256, .groups = 32, .outputs = 512},
        {.blocks = 6, .width = 512, .groups = 32, .outputs = 1024},
        {.blocks = 3, .width = 1024, .groups = 32, .outputs = 2048},
    };
    return resnet(net, x, stages);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with ResNeXt-50.",
        .input = {.size = 224, .crop = 0.95f, IMAGENET_STATISTICS},
        .build = resnext50,
    };
    return classifier_main(argc, argv, &network);
}
