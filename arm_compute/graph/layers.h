/** @file
 * Writes a network as its paper's table: one layer a line.
 *
 *     ac_layers net = {.graph = graph, .load = load_from_folder, .user = folder};
 *     x = ac_layer_convolution(&net, x, "conv1", (ac_convolution_layer){.filters = 64, .size = 7});
 *     x = ac_layer_batch_normalization(&net, x, "bn1", 0);
 *     x = ac_layer_relu(&net, x);
 *     ...
 *     if (net.status != AC_OK) puts(ac_error_message());
 *
 * The first error sticks: later layers do nothing, and return NULL. Weights have PyTorch's names
 * and axis order, whatever the layout of the network. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/functions/pooling.h>
#include <arm_compute/graph/graph.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_layers {
    ac_graph *graph;

    /** Fills a tensor with the weights of a name, such as "layer1.0.conv1.weight". */
    ac_status (*load)(void *user, const char *name, ac_tensor *weights);
    void *user;

    ac_status status;
    char scope[96]; /**< See ac_layers_scope(). */
    int unnamed;    /**< Counts the layers without a name, which are called "relu#3" and so on. */
} ac_layers;

/** Sets what comes before each layer's name, such as "layer1.0.". */
AC_API void ac_layers_scope(ac_layers *net, const char *format, ...) AC_PRINTF(2, 3);

/** Sizes apply to both axes, and 0 means what it does for the function. */
typedef struct ac_convolution_layer {
    int filters, size, stride, padding, groups, dilation;
    bool bias;
} ac_convolution_layer;

/** Loads `weight`, [O,I,H,W], and `bias` if there is one. */
AC_API ac_tensor *ac_layer_convolution(ac_layers *net, ac_tensor *x, const char *name,
                                       ac_convolution_layer layer);

/** Loads `running_mean`, `running_var`, `weight` and `bias`. An @p epsilon of 0 means 1e-5. */
AC_API ac_tensor *ac_layer_batch_normalization(ac_layers *net, ac_tensor *x, const char *name,
                                               float epsilon);

/** Loads `weight`, [outputs,inputs], and `bias`. An image is flattened in CHW order. */
AC_API ac_tensor *ac_layer_fully_connected(ac_layers *net, ac_tensor *x, const char *name,
                                           int outputs);

typedef struct ac_pooling_layer {
    ac_pooling_kind kind;
    int size, stride, padding; /**< A size of 0 is global. */
    bool round_up, include_padding;
} ac_pooling_layer;

AC_API ac_tensor *ac_layer_pooling(ac_layers *net, ac_tensor *x, ac_pooling_layer layer);

AC_API ac_tensor *ac_layer_activation(ac_layers *net, ac_tensor *x, ac_activation activation);
AC_API ac_tensor *ac_layer_relu(ac_layers *net, ac_tensor *x);
AC_API ac_tensor *ac_layer_add(ac_layers *net, ac_tensor *x, ac_tensor *y);
AC_API ac_tensor *ac_layer_reshape(ac_layers *net, ac_tensor *x, ac_list shape);

/** Along the last axis. */
AC_API ac_tensor *ac_layer_softmax(ac_layers *net, ac_tensor *x);

AC_END_DECLARATIONS
