/* Shorthand for the layers that most networks have. */
#pragma once

#include <arm_compute/arm_compute.h>

#include <stdarg.h>
#include <stdio.h>

/* A layer's name: NAMED("features.%d", 3). It lasts to the end of the enclosing block. */
#define NAMED(...) format_name((char[64]){0}, 64, __VA_ARGS__)

AC_PRINTF(3, 4) static inline char *format_name(char *name, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, size, format, arguments);
    va_end(arguments);
    return name;
}

/* With a bias, and padded to keep the image's size. */
static inline ac_tensor *convolve(ac_layers *net, ac_tensor *x, const char *name, int filters,
                                  int size)
{
    ac_convolution_layer layer = {.filters = filters, .size = size, .same = true, .bias = true};
    return ac_layer_convolution(net, x, name, layer);
}

static inline ac_tensor *convolve_relu(ac_layers *net, ac_tensor *x, const char *name, int filters,
                                       int size)
{
    return ac_layer_relu(net, convolve(net, x, name, filters, size));
}

/* Not padded, so that the image shrinks. */
static inline ac_tensor *convolve_valid_relu(ac_layers *net, ac_tensor *x, const char *name,
                                             int filters, int size, int stride)
{
    ac_convolution_layer layer = {.filters = filters, .size = size, .stride = stride, .bias = true};
    return ac_layer_relu(net, ac_layer_convolution(net, x, name, layer));
}

/* Padded by half the kernel, and followed by a batch normalisation in place of a bias. */
static inline ac_tensor *convolve_normalize(ac_layers *net, ac_tensor *x, const char *name,
                                            const char *normalization, ac_convolution_layer layer)
{
    layer.same = true;
    layer.normalization = normalization;
    return ac_layer_convolution(net, x, name, layer);
}

/* The last argument of convolve_normalize(). */
static inline ac_convolution_layer kernel(int filters, int size, int stride)
{
    return (ac_convolution_layer){.filters = filters, .size = size, .stride = stride};
}

static inline ac_convolution_layer grouped(int filters, int size, int stride, int groups)
{
    return (ac_convolution_layer){
        .filters = filters, .size = size, .stride = stride, .groups = groups};
}

static inline ac_tensor *max_pool(ac_layers *net, ac_tensor *x, int size, int stride, int padding)
{
    ac_pooling_layer layer = {.size = size, .stride = stride, .padding = padding};
    return ac_layer_pooling(net, x, layer);
}

/* Halves the image as Caffe does, which keeps a last, partial window. */
static inline ac_tensor *max_pool_rounding_up(ac_layers *net, ac_tensor *x, int size)
{
    ac_pooling_layer layer = {.size = size, .stride = 2, .round_up = true};
    return ac_layer_pooling(net, x, layer);
}

static inline ac_tensor *global_average(ac_layers *net, ac_tensor *x)
{
    return ac_layer_pooling(net, x, (ac_pooling_layer){.kind = AC_POOLING_AVERAGE});
}

/* How most networks for ImageNet end. */
static inline ac_tensor *imagenet_head(ac_layers *net, ac_tensor *x, const char *name)
{
    ac_layers_scope(net, NULL);
    return ac_layer_fully_connected(net, global_average(net, x), name, 1000);
}

static inline int channels(const ac_tensor *x)
{
    return ac_feature_map_of(x).channels;
}
