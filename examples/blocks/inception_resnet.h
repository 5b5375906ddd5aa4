/* "Inception-v4, Inception-ResNet and the Impact of Residual Connections on Learning" (Szegedy,
 * Ioffe, Vanhoucke and Alemi, 2016), with timm's weight names. The two versions differ in the
 * filters of the same modules. */
#pragma once

#include "inception.h"

/* From 299x299 to 71x71. */
static inline ac_tensor *residual_stem(ac_layers *net, ac_tensor *x)
{
    x = BRANCH(net, x, "conv2d_1a", VALID(32, 3, 2));
    x = BRANCH(net, x, "conv2d_2a", VALID(32, 3, 1));
    x = BRANCH(net, x, "conv2d_2b", SAME(64, 3, 3));
    x = shrink(net, x);
    x = BRANCH(net, x, "conv2d_3b", SAME(80, 1, 1));
    return BRANCH(net, x, "conv2d_4a", VALID(192, 3, 1));
}

static inline ac_tensor *add_residual(ac_layers *net, ac_tensor *x, ac_tensor *mixed, float scale)
{
    ac_tensor *residual = convolve(net, mixed, "conv2d", channels(x), 1);
    return ac_layer_add(net, x, ac_layer_scale(net, residual, scale));
}

/* Module A. */
static inline ac_tensor *three_branches(ac_layers *net, ac_tensor *x, int middle, int last)
{
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch0", SAME(32, 1, 1)),
        BRANCH(net, x, "branch1.0", SAME(32, 1, 1), SAME(32, 3, 3)),
        BRANCH(net, x, "branch2.0", SAME(32, 1, 1), SAME(middle, 3, 3), SAME(last, 3, 3)));
}

/* Modules B and C: a 1x1 convolution, beside a square one that is split into a row and a column. */
static inline ac_tensor *two_branches(ac_layers *net, ac_tensor *x, int side, const int filters[4])
{
    return AC_CONCATENATE(net, BRANCH(net, x, "branch0", SAME(filters[0], 1, 1)),
                          BRANCH(net, x, "branch1.0", SAME(filters[1], 1, 1),
                                 SAME(filters[2], 1, side), SAME(filters[3], side, 1)));
}

static inline ac_tensor *modules_a(ac_layers *net, ac_tensor *x, int count, int middle, int last)
{
    for (int i = 0; i < count; i++) {
        ac_layers_scope(net, "repeat.%d.", i);
        x = ac_layer_relu(net, add_residual(net, x, three_branches(net, x, middle, last), 0.17f));
    }
    return x;
}

static inline ac_tensor *modules_b(ac_layers *net, ac_tensor *x, int count, const int filters[4])
{
    for (int i = 0; i < count; i++) {
        ac_layers_scope(net, "repeat_1.%d.", i);
        x = ac_layer_relu(net, add_residual(net, x, two_branches(net, x, 7, filters), 0.1f));
    }
    return x;
}

static inline ac_tensor *modules_c(ac_layers *net, ac_tensor *x, int count, const int filters[4])
{
    for (int i = 0; i < count; i++) {
        ac_layers_scope(net, "repeat_2.%d.", i);
        x = ac_layer_relu(net, add_residual(net, x, two_branches(net, x, 3, filters), 0.2f));
    }
    return x;
}

/* From 17x17 to 8x8. */
static inline ac_tensor *residual_reduction_b(ac_layers *net, ac_tensor *x, int middle, int last)
{
    ac_layers_scope(net, "mixed_7a.");
    return AC_CONCATENATE(
        net, BRANCH(net, x, "branch0.0", SAME(256, 1, 1), VALID(384, 3, 2)),
        BRANCH(net, x, "branch1.0", SAME(256, 1, 1), VALID(middle, 3, 2)),
        BRANCH(net, x, "branch2.0", SAME(256, 1, 1), SAME(middle, 3, 3), VALID(last, 3, 2)),
        shrink(net, x));
}
