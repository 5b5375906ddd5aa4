/* The branches of Inception modules, written as the papers' figures draw them:
 *
 *     BRANCH(net, x, "branch1.0", SAME(64, 1, 1), SAME(64, 1, 7), VALID(96, 3, 2))
 *
 * Each step is a convolution, a batch normalisation and a ReLU. The name is that of the first, and
 * its last digit counts up. */
#pragma once

#include "basic.h"

#include <string.h>

/* clang-format off */
#define SAME(count, rows, width) {.filters = (count), .size = (rows), .columns = (width), .same = true}
#define VALID(count, side, step) {.filters = (count), .size = (side), .stride = (step)}
/* clang-format on */

#define BRANCH(net, x, name, ...)                                                                  \
    branch(net, x, name, (const ac_convolution_layer[]){__VA_ARGS__, {0}})

static inline ac_tensor *branch(ac_layers *net, ac_tensor *x, const char *first,
                                const ac_convolution_layer *steps)
{
    for (char *name = NAMED("%s", first); steps->filters; steps++, name[strlen(name) - 1]++) {
        ac_convolution_layer layer = *steps;
        layer.normalization = NAMED("%s.bn", name);
        layer.epsilon = 1e-3f;
        layer.activation.kind = AC_ACTIVATION_RELU;
        x = ac_layer_convolution(net, x, NAMED("%s.conv", name), layer);
    }
    return x;
}

/* 3x3 means at the same size. TensorFlow's leave the padding out. */
static inline ac_tensor *smooth(ac_layers *net, ac_tensor *x, bool include_padding)
{
    ac_pooling_layer layer = {AC_POOLING_AVERAGE, .size = 3, .stride = 1, .padding = 1,
                              .include_padding = include_padding};
    return ac_layer_pooling(net, x, layer);
}

/* The pooling beside convolutions of VALID(filters, 3, 2). */
static inline ac_tensor *shrink(ac_layers *net, ac_tensor *x)
{
    return max_pool(net, x, 3, 2, 0);
}

/* From 35x35 to 17x17, in Inception-v4 and both Inception-ResNets. Their paper names the sizes. */
static inline ac_tensor *reduction_a(ac_layers *net, ac_tensor *x, int k, int l, int m, int n)
{
    return AC_CONCATENATE(net, BRANCH(net, x, "branch0", VALID(n, 3, 2)),
                          BRANCH(net, x, "branch1.0", SAME(k, 1, 1), SAME(l, 3, 3), VALID(m, 3, 2)),
                          shrink(net, x));
}
