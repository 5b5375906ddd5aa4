/* ResNet-18, from "Deep Residual Learning for Image Recognition" (He, Zhang, Ren and Sun, 2015). */
#include "blocks/resnet.h"
#include "utils/harness/classifier.h"

static ac_tensor *resnet18(ac_layers *net, ac_tensor *x)
{
    static const resnet_stage stages[] = {
        {.blocks = 2, .outputs = 64},
        {.blocks = 2, .outputs = 128},
        {.blocks = 2, .outputs = 256},
        {.blocks = 2, .outputs = 512},
    };
    return resnet(net, x, stages);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with ResNet-18.",
        .input = {.size = 224, .crop = 0.95f, IMAGENET_STATISTICS},
        .build = resnet18,
    };
    return classifier_main(argc, argv, &network);
}
