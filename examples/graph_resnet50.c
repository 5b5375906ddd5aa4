/* ResNet-50, from "Deep Residual Learning for Image Recognition" (He, Zhang, Ren and Sun, 2015). */
#include "blocks/resnet.h"
#include "utils/harness/classifier.h"

static ac_tensor *resnet50(ac_layers *net, ac_tensor *x)
{
    static const resnet_stage stages[] = {
        {.blocks = 3, .width = 64, .outputs = 256},
        {.blocks = 4, .width = 128, .outputs = 512},
        {.blocks = 6, .width = 256, .outputs = 1024},
        {.blocks = 3, .width = 512, .outputs = 2048},
    };
    return resnet(net, x, stages);
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with ResNet-50.",
        .input = {.size = 224, .crop = 0.95f, IMAGENET_STATISTICS},
        .build = resnet50,
    };
    return classifier_main(argc, argv, &network);
}
