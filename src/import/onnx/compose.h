/* Shorthands for the functions that converters compose. As in node.h, the first error sticks, so
 * their operands may be NULL. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/functions/comparison.h>
#include <arm_compute/functions/reduction.h>
#include <arm_compute/functions/unary.h>

#include "graph/graph.h"
#include "import/onnx/node.h"

/* first, first + 1, ..., end - 1 */
ac_list ac_onnx_axes(int first, int end);

/* Rounded and saturated, for a number that a model gives. */
int64_t ac_onnx_integer(double value);

ac_tensor *ac_onnx_constant(ac_onnx_node *node, ac_data_type type, ac_list shape,
                            const void *values);
ac_tensor *ac_onnx_scalar(ac_onnx_node *node, ac_data_type type, double value);

/* S64 0, 1, ..., count - 1 */
ac_tensor *ac_onnx_count_up(ac_onnx_node *node, int64_t count);

/* These four record nothing where they would change nothing. */
ac_tensor *ac_onnx_reshape(ac_onnx_node *node, ac_tensor *tensor, ac_list shape);
ac_tensor *ac_onnx_permute(ac_onnx_node *node, ac_tensor *tensor, ac_list order);
ac_tensor *ac_onnx_slice(ac_onnx_node *node, ac_tensor *tensor, int axis, int64_t start,
                         int64_t end);
ac_tensor *ac_onnx_cast(ac_onnx_node *node, ac_tensor *tensor, ac_data_type type);

/* One position of an axis, which is dropped. */
ac_tensor *ac_onnx_pick(ac_onnx_node *node, ac_tensor *tensor, int axis, int64_t position);
ac_tensor *ac_onnx_broadcast(ac_onnx_node *node, ac_tensor *tensor, ac_list shape);
ac_tensor *ac_onnx_join(ac_onnx_node *node, ac_tensors parts, int axis);

ac_tensor *ac_onnx_activate(ac_onnx_node *node, ac_tensor *tensor, ac_activation activation);
ac_tensor *ac_onnx_unary(ac_onnx_node *node, ac_unary operation, ac_tensor *tensor);
ac_tensor *ac_onnx_binary(ac_onnx_node *node, const ac_operator *op, ac_tensor *a, ac_tensor *b);
ac_tensor *ac_onnx_with_scalar(ac_onnx_node *node, const ac_operator *op, ac_tensor *a, double b);
ac_tensor *ac_onnx_compare(ac_onnx_node *node, ac_comparison_operation operation, ac_tensor *a,
                           ac_tensor *b);
ac_tensor *ac_onnx_select(ac_onnx_node *node, ac_tensor *condition, ac_tensor *a, ac_tensor *b);

/* The axes stay, with size 1. None means all. */
ac_tensor *ac_onnx_reduce(ac_onnx_node *node, ac_reduction operation, ac_tensor *tensor,
                          ac_list axes);
