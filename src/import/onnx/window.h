/* The attributes that convolutions and poolings share. One spatial axis counts as a single row. */
#pragma once

#include <arm_compute/functions/convolution.h>

#include "import/compose.h"
#include "import/onnx/node.h"

typedef struct ac_onnx_window {
    int y_axis; /* which of the node's spatial axes y is, or -1 for none; x is the next */
    int size[2], stride[2], dilation[2];
    ac_padding padding;
    int output_padding[2];
} ac_onnx_window;

/* Input `index` as [N,C,H,W], and a result in the rank of input 0 again. */
ac_tensor *ac_onnx_as_image(ac_import_node *node, int index);
ac_tensor *ac_onnx_from_image(ac_import_node *node, ac_tensor *image);

/* The one that makes x the last axis of input 0. */
int ac_onnx_y_axis(ac_import_node *node);

/* Over an image. The size is that of `weights` if there are any. */
ac_onnx_window ac_onnx_window_of(ac_import_node *node, const ac_tensor *image,
                                 const ac_tensor *weights, int y_axis);
ac_onnx_window ac_onnx_transposed_window_of(ac_import_node *node, const ac_tensor *image,
                                            const ac_tensor *weights);

/* Of a node with the attributes of Conv. Both tensors have rank 4. */
ac_convolution_params ac_onnx_convolution_params(ac_import_node *node, const ac_tensor *image,
                                                 const ac_tensor *weights);
