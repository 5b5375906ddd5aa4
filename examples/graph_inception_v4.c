/* Inception-v4, from "Inception-v4, Inception-ResNet and the Impact of Residual Connections on
 * Learning" (Szegedy, Ioffe, Vanhoucke and Alemi, 2016), with timm's weight names. */
#include "blocks/inception.h"
#include "utils/harness/classifier.h"

static ac_tensor *stem(ac_layers *net, ac_tensor *x)
{
    x = BRANCH(net, x, "features.0", VALID(32, 3, 2), VALID(32, 3, 1), SAME(64, 3, 3));
    x = AC_CONCATENATE(net, shrink(net, x), BRANCH(net, x, "features.3.conv", VALID(96, 3, 2)));
    x = AC_CONCATENATE(net, BRANCH(net, x, "features.4.branch0.0", SAME(64, 1, 1), VALID(96, 3, 1)),
                       BRANCH(net, x, "features.4.branch1.0", SAME(64, 1, 1), SAME(64, 1, 7),
                              SAME(64, 7, 1), VALID(96, 3, 1)));
    return AC_CONCATENATE(net, BRANCH(net, x, "features.5.conv", VALID(192, 3, 2)), shrink(net, x));
}

static ac_tensor *pool_branch(ac_layers *net, ac_tensor *x, int filters)
{
    return BRANCH(net, smooth(net, x, false), "branch3.1", SAME(filters, 1, 1));
}

static ac_tensor *module_a(ac_layers *net, ac_tensor *x)
{
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch0", SAME(96, 1, 1)),
        BRANCH(net, x, "branch1.0", SAME(64, 1, 1), SAME(96, 3, 3)),
        BRANCH(net, x, "branch2.0", SAME(64, 1, 1), SAME(96, 3, 3), SAME(96, 3, 3)),
        pool_branch(net, x, 96));
}

static ac_tensor *reduction_to_17(ac_layers *net, ac_tensor *x)
{
    return reduction_a(net, x, 192, 224, 256, 384);
}

static ac_tensor *module_b(ac_layers *net, ac_tensor *x)
{
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch0", SAME(384, 1, 1)),
        BRANCH(net, x, "branch1.0", SAME(192, 1, 1), SAME(224, 1, 7), SAME(256, 7, 1)),
        BRANCH(net, x, "branch2.0", SAME(192, 1, 1), SAME(192, 7, 1), SAME(224, 1, 7),
               SAME(224, 7, 1), SAME(256, 1, 7)),
        pool_branch(net, x, 128));
}

static ac_tensor *reduction_to_8(ac_layers *net, ac_tensor *x)
{
    return AC_CONCATENATE(net, BRANCH(net, x, "branch0.0", SAME(192, 1, 1), VALID(192, 3, 2)),
                          BRANCH(net, x, "branch1.0", SAME(256, 1, 1), SAME(256, 1, 7),
                                 SAME(320, 7, 1), VALID(320, 3, 2)),
                          shrink(net, x));
}

static ac_tensor *module_c(ac_layers *net, ac_tensor *x)
{
    ac_tensor *shallow = BRANCH(net, x, "branch1_0", SAME(384, 1, 1));
    ac_tensor *deep =
        BRANCH(net, x, "branch2_0", SAME(384, 1, 1), SAME(448, 3, 1), SAME(512, 1, 3));
    return AC_CONCATENATE(net, BRANCH(net, x, "branch0", SAME(256, 1, 1)),
                          BRANCH(net, shallow, "branch1_1a", SAME(256, 1, 3)),
                          BRANCH(net, shallow, "branch1_1b", SAME(256, 3, 1)),
                          BRANCH(net, deep, "branch2_3a", SAME(256, 1, 3)),
                          BRANCH(net, deep, "branch2_3b", SAME(256, 3, 1)),
                          pool_branch(net, x, 256));
}

static ac_tensor *inception_v4(ac_layers *net, ac_tensor *x)
{
    static const struct {
        int count;
        ac_tensor *(*module)(ac_layers *net, ac_tensor *x);
    } stages[] = {
        {4, module_a}, {1, reduction_to_17}, {7, module_b}, {1, reduction_to_8}, {3, module_c}};

    x = stem(net, x);
    for (int stage = 0, index = 6; stage < 5; stage++) {
        for (int i = 0; i < stages[stage].count; i++) {
            ac_layers_scope(net, "features.%d.", index++);
            x = stages[stage].module(net, x);
        }
    }
    return imagenet_head(net, x, "last_linear");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with Inception-v4.",
        .input = {.size = 299, .crop = 0.875f, FROM_MINUS_1_TO_1},
        .build = inception_v4,
    };
    return classifier_main(argc, argv, &network);
}
