/* GoogLeNet, from "Going Deeper with Convolutions" (Szegedy and others, 2014), as torchvision has
 * it: with batch normalisation, and with 3x3 kernels in the paper's 5x5 branch. */
#include "blocks/inception.h"
#include "utils/harness/classifier.h"

/* The filters are a row of the paper's table 1. */
static ac_tensor *inception(ac_layers *net, ac_tensor *x, const char *name, const int filters[6])
{
    ac_layers_scope(net, "inception%s.", name);
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch1", SAME(filters[0], 1, 1)),
        BRANCH(net, x, "branch2.0", SAME(filters[1], 1, 1), SAME(filters[2], 3, 3)),
        BRANCH(net, x, "branch3.0", SAME(filters[3], 1, 1), SAME(filters[4], 3, 3)),
        BRANCH(net, max_pool(net, x, 3, 1, 1), "branch4.1", SAME(filters[5], 1, 1)));
}

static ac_tensor *googlenet(ac_layers *net, ac_tensor *x)
{
    x = BRANCH(net, x, "conv1", {.filters = 64, .size = 7, .stride = 2, .same = true});
    x = max_pool_rounding_up(net, x, 3);
    x = BRANCH(net, x, "conv2", SAME(64, 1, 1), SAME(192, 3, 3));
    x = max_pool_rounding_up(net, x, 3);
    x = inception(net, x, "3a", (const int[]){64, 96, 128, 16, 32, 32});
    x = inception(net, x, "3b", (const int[]){128, 128, 192, 32, 96, 64});
    x = max_pool_rounding_up(net, x, 3);
    x = inception(net, x, "4a", (const int[]){192, 96, 208, 16, 48, 64});
    x = inception(net, x, "4b", (const int[]){160, 112, 224, 24, 64, 64});
    x = inception(net, x, "4c", (const int[]){128, 128, 256, 24, 64, 64});
    x = inception(net, x, "4d", (const int[]){112, 144, 288, 32, 64, 64});
    x = inception(net, x, "4e", (const int[]){256, 160, 320, 32, 128, 128});
    x = max_pool_rounding_up(net, x, 2);
    x = inception(net, x, "5a", (const int[]){256, 160, 320, 32, 128, 128});
    x = inception(net, x, "5b", (const int[]){384, 192, 384, 48, 128, 128});
    return imagenet_head(net, x, "fc");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with GoogLeNet.",
        .input = {.size = 224, .crop = 0.875f, FROM_MINUS_1_TO_1},
        .build = googlenet,
    };
    return classifier_main(argc, argv, &network);
}
