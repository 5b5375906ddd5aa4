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
    bool without_transforms; /**< Rules out Winograd and FFT; see ac_convolution_method. */

    ac_status status;
    char scope[96]; /**< See ac_layers_scope(). */
    int unnamed;    /**< Counts the layers without a name, which are called "relu#3" and so on. */
} ac_layers;

/** Sets what comes before each layer's name, such as "layer1.0.". NULL means nothing. */
AC_API void ac_layers_scope(ac_layers *net, const char *format, ...) AC_PRINTF(2, 3);

typedef struct ac_feature_map {
    int height, width, channels;
} ac_feature_map;

/** The sizes of a tensor of rank 4 in either layout; of any other, or of NULL, zeros. */
AC_API ac_feature_map ac_feature_map_of(const ac_tensor *x);

/** Sizes apply to both axes. `filters` and `size` are needed; other zeros are the function's. */
typedef struct ac_convolution_layer {
    int filters, size, stride, padding, groups, dilation;
    bool bias;
    int columns; /**< Of a kernel that is not square; `size` is then its rows. */
    bool same;   /**< Pads by half the kernel too, so that a stride of 1 keeps the image's size. */

    /** What follows: a batch normalisation, if it has a name, and then an activation. */
    const char *normalization;
    float epsilon;
    ac_activation activation;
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

/** One forward layer of PyTorch's LSTM, from [steps,batch,inputs] to [steps,batch,units]. The state
 * starts at 0. Loads `weight_ih_l0`, `weight_hh_l0`, `bias_ih_l0` and `bias_hh_l0`. */
AC_API ac_tensor *ac_layer_lstm(ac_layers *net, ac_tensor *x, const char *name, int units);

typedef struct ac_pooling_layer {
    ac_pooling_kind kind;
    int size, stride, padding; /**< A size of 0 is global. */
    bool round_up, include_padding;
} ac_pooling_layer;

AC_API ac_tensor *ac_layer_pooling(ac_layers *net, ac_tensor *x, ac_pooling_layer layer);

AC_API ac_tensor *ac_layer_activation(ac_layers *net, ac_tensor *x, ac_activation activation);
AC_API ac_tensor *ac_layer_relu(ac_layers *net, ac_tensor *x);
AC_API ac_tensor *ac_layer_add(ac_layers *net, ac_tensor *x, ac_tensor *y);
AC_API ac_tensor *ac_layer_multiply(ac_layers *net, ac_tensor *x, ac_tensor *y);
AC_API ac_tensor *ac_layer_scale(ac_layers *net, ac_tensor *x, float factor);
AC_API ac_tensor *ac_layer_reshape(ac_layers *net, ac_tensor *x, ac_list shape);

/** Along the last axis. */
AC_API ac_tensor *ac_layer_softmax(ac_layers *net, ac_tensor *x);

/** Along axis 1, except that NHWC images are joined along their channels. */
AC_API ac_tensor *ac_layer_concatenate(ac_layers *net, ac_tensor *const *parts, int count);

/** `AC_CONCATENATE(net, left, middle, right)` */
#define AC_CONCATENATE(net, ...)                                                                   \
    ac_layer_concatenate(net, (ac_tensor *[]){__VA_ARGS__},                                        \
                         (int)(sizeof((ac_tensor *[]){__VA_ARGS__}) / sizeof(ac_tensor *)))

/** Copies the values. At rank 4 the layout is NHWC. */
AC_API ac_tensor *ac_layer_constant(ac_layers *net, ac_list shape, const float *values);

/** A tensor for any other function to write, which makes that a layer too:
 *
 *     ac_tensor *y = ac_layer_output(net, "shuffle");
 *     AC_LAYER(net, ac_channel_shuffle_configure(x, y, &params, ac_graph_node(net->graph)));
 */
AC_API ac_tensor *ac_layer_output(ac_layers *net, const char *kind);

/** Makes a call unless something has failed, and keeps its status. */
#define AC_LAYER(net, call) ((net)->status = (net)->status == AC_OK ? (call) : (net)->status)

AC_END_DECLARATIONS
