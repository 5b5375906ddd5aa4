/* Inception-v3, from "Rethinking the Inception Architecture for Computer Vision" (Szegedy,
 * Vanhoucke, Ioffe, Shlens and Wojna, 2015), with the weight names of torchvision and timm. */
#include "blocks/inception.h"
#include "utils/harness/classifier.h"

static ac_tensor *pool_branch(ac_layers *net, ac_tensor *x, int filters)
{
    return BRANCH(net, smooth(net, x, true), "branch_pool", SAME(filters, 1, 1));
}

static ac_tensor *module_35(ac_layers *net, ac_tensor *x, const char *name, int pooled)
{
    ac_layers_scope(net, "Mixed_%s.", name);
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch1x1", SAME(64, 1, 1)),
        BRANCH(net, x, "branch5x5_1", SAME(48, 1, 1), SAME(64, 5, 5)),
        BRANCH(net, x, "branch3x3dbl_1", SAME(64, 1, 1), SAME(96, 3, 3), SAME(96, 3, 3)),
        pool_branch(net, x, pooled));
}

static ac_tensor *reduction_to_17(ac_layers *net, ac_tensor *x, const char *name)
{
    ac_layers_scope(net, "Mixed_%s.", name);
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch3x3", VALID(384, 3, 2)),
        BRANCH(net, x, "branch3x3dbl_1", SAME(64, 1, 1), SAME(96, 3, 3), VALID(96, 3, 2)),
        shrink(net, x));
}

static ac_tensor *module_17(ac_layers *net, ac_tensor *x, const char *name, int width)
{
    ac_layers_scope(net, "Mixed_%s.", name);
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch1x1", SAME(192, 1, 1)),
        BRANCH(net, x, "branch7x7_1", SAME(width, 1, 1), SAME(width, 1, 7), SAME(192, 7, 1)),
        BRANCH(net, x, "branch7x7dbl_1", SAME(width, 1, 1), SAME(width, 7, 1), SAME(width, 1, 7),
               SAME(width, 7, 1), SAME(192, 1, 7)),
        pool_branch(net, x, 192));
}

static ac_tensor *reduction_to_8(ac_layers *net, ac_tensor *x, const char *name)
{
    ac_layers_scope(net, "Mixed_%s.", name);
    return AC_CONCATENATE(net, BRANCH(net, x, "branch3x3_1", SAME(192, 1, 1), VALID(320, 3, 2)),
                          BRANCH(net, x, "branch7x7x3_1", SAME(192, 1, 1), SAME(192, 1, 7),
                                 SAME(192, 7, 1), VALID(192, 3, 2)),
                          shrink(net, x));
}

static ac_tensor *module_8(ac_layers *net, ac_tensor *x, const char *name)
{
    ac_layers_scope(net, "Mixed_%s.", name);
    ac_tensor *shallow = BRANCH(net, x, "branch3x3_1", SAME(384, 1, 1));
    ac_tensor *deep = BRANCH(net, x, "branch3x3dbl_1", SAME(448, 1, 1), SAME(384, 3, 3));
    return AC_CONCATENATE(net, BRANCH(net, x, "branch1x1", SAME(320, 1, 1)),
                          BRANCH(net, shallow, "branch3x3_2a", SAME(384, 1, 3)),
                          BRANCH(net, shallow, "branch3x3_2b", SAME(384, 3, 1)),
                          BRANCH(net, deep, "branch3x3dbl_3a", SAME(384, 1, 3)),
                          BRANCH(net, deep, "branch3x3dbl_3b", SAME(384, 3, 1)),
                          pool_branch(net, x, 192));
}

static ac_tensor *inception_v3(ac_layers *net, ac_tensor *x)
{
    x = BRANCH(net, x, "Conv2d_1a_3x3", VALID(32, 3, 2));
    x = BRANCH(net, x, "Conv2d_2a_3x3", VALID(32, 3, 1));
    x = BRANCH(net, x, "Conv2d_2b_3x3", SAME(64, 3, 3));
    x = shrink(net, x);
    x = BRANCH(net, x, "Conv2d_3b_1x1", SAME(80, 1, 1));
    x = BRANCH(net, x, "Conv2d_4a_3x3", VALID(192, 3, 1));
    x = shrink(net, x);
    x = module_35(net, x, "5b", 32);
    x = module_35(net, x, "5c", 64);
    x = module_35(net, x, "5d", 64);
    x = reduction_to_17(net, x, "6a");
    x = module_17(net, x, "6b", 128);
    x = module_17(net, x, "6c", 160);
    x = module_17(net, x, "6d", 160);
    x = module_17(net, x, "6e", 192);
    x = reduction_to_8(net, x, "7a");
    x = module_8(net, x, "7b");
    x = module_8(net, x, "7c");
    return imagenet_head(net, x, "fc");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with Inception-v3.",
        .input = {.size = 299, .crop = 0.875f, FROM_MINUS_1_TO_1},
        .build = inception_v3,
    };
    return classifier_main(argc, argv, &network);
}
