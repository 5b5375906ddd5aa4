/* Inception-ResNet-v1, from the paper that blocks/inception_resnet.h follows. */
#include "blocks/inception_resnet.h"
#include "utils/harness/classifier.h"

static ac_tensor *inception_resnet_v1(ac_layers *net, ac_tensor *x)
{
    x = BRANCH(net, residual_stem(net, x), "conv2d_4b", VALID(256, 3, 2));
    x = modules_a(net, x, 5, 32, 32);
    ac_layers_scope(net, "mixed_6a.");
    x = reduction_a(net, x, 192, 192, 256, 384);
    x = modules_b(net, x, 10, (const int[]){128, 128, 128, 128});
    x = residual_reduction_b(net, x, 256, 256);
    x = modules_c(net, x, 5, (const int[]){192, 192, 192, 192});
    return imagenet_head(net, x, "classif");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with Inception-ResNet-v1.",
        .input = {.size = 299, .crop = 0.875f, FROM_MINUS_1_TO_1},
        .build = inception_resnet_v1,
    };
    return classifier_main(argc, argv, &network);
}
