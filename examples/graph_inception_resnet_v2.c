/* Inception-ResNet-v2 as its authors released it, which is deeper than in the paper that
 * blocks/inception_resnet.h follows. */
#include "blocks/inception_resnet.h"
#include "utils/harness/classifier.h"

static ac_tensor *stem(ac_layers *net, ac_tensor *x)
{
    x = shrink(net, residual_stem(net, x));
    ac_layers_scope(net, "mixed_5b.");
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch0", SAME(96, 1, 1)),
        BRANCH(net, x, "branch1.0", SAME(48, 1, 1), SAME(64, 5, 5)),
        BRANCH(net, x, "branch2.0", SAME(64, 1, 1), SAME(96, 3, 3), SAME(96, 3, 3)),
        BRANCH(net, smooth(net, x, false), "branch3.1", SAME(64, 1, 1)));
}

static ac_tensor *inception_resnet_v2(ac_layers *net, ac_tensor *x)
{
    static const int filters_b[] = {192, 128, 160, 192}, filters_c[] = {192, 192, 224, 256};
    x = modules_a(net, stem(net, x), 10, 48, 64);
    ac_layers_scope(net, "mixed_6a.");
    x = reduction_a(net, x, 256, 256, 384, 384);
    x = modules_b(net, x, 20, filters_b);
    x = residual_reduction_b(net, x, 288, 320);
    x = modules_c(net, x, 9, filters_c);

    /* The last module is neither scaled nor rectified. */
    ac_layers_scope(net, "block8.");
    x = add_residual(net, x, two_branches(net, x, 3, filters_c), 1);
    ac_layers_scope(net, NULL);
    return imagenet_head(net, BRANCH(net, x, "conv2d_7b", SAME(1536, 1, 1)), "classif");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with Inception-ResNet-v2.",
        .input = {.size = 299, .crop = 0.8975f, FROM_MINUS_1_TO_1},
        .build = inception_resnet_v2,
    };
    return classifier_main(argc, argv, &network);
}
