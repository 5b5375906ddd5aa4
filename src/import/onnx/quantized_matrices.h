/* Matrices that a model stores as integers, and dequantises for a MatMul, a Gemm or a Gather.
 *
 * Lowering folds a DequantizeLinear of constants, after which nothing leads back to its operands.
 * So the importer hands those to the reader itself, and the fold, which is lazy, is never made. */
#pragma once

#include "import/hybrid.h"
#include "import/onnx/importer.h"
#include "import/onnx/scaling.h"

/* Whether the three operands of a dequantisation are constants that the hybrid functions take,
 * with the depth along this axis of the values. The zero points may be NULL. */
bool ac_onnx_is_quantized_matrix(ac_tensor *const *operands, ac_onnx_spread spread, int depth_axis);

/* Of operands for which that is true. */
ac_import_matrix ac_onnx_quantized_matrix(ac_import_node *node, ac_tensor *const *operands,
                                          int block_size, int depth_axis);

/* The F32 values of input 0 if it is such a matrix with blocks, and else NULL. */
ac_tensor *ac_onnx_dequantize_blocks(ac_import_node *node, ac_onnx_spread spread);

/* A node that reads the integers. */
typedef struct ac_onnx_matrix_reader {
    const ac_import_operator *row;
    ac_tensor *inputs[6];
    ac_tensor *format; /* the input that the caller releases, even after a failure */
} ac_onnx_matrix_reader;

/* Gives one that can stand for a node of the model, or leaves `reader` zeroed. */
ac_status ac_onnx_find_matrix_reader(const ac_onnx_importer *importer,
                                     const ac_import_operator *row, ac_span proto,
                                     ac_tensors inputs, ac_onnx_matrix_reader *reader);
