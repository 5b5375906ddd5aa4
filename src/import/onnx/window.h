/* The attributes that convolutions and poolings share. One spatial axis counts as a single row. */
#pragma once

#include "import/onnx/node.h"

typedef struct ac_onnx_window {
    int size[2], stride[2], dilation[2];
    ac_padding padding;
} ac_onnx_window;

/* Input `index` as [N,C,H,W], and a result in the rank of input 0 again. */
ac_tensor *ac_onnx_as_image(ac_onnx_node *node, int index);
ac_tensor *ac_onnx_from_image(ac_onnx_node *node, ac_tensor *image);

/* A list with a value for each spatial axis of input 0, or with none. */
void ac_onnx_pair(ac_onnx_node *node, const char *name, int absent, int *pair);

/* Over an image. The size is that of `weights` if there are any. */
ac_onnx_window ac_onnx_window_of(ac_onnx_node *node, const ac_tensor *image,
                                 const ac_tensor *weights);
