/* Quantised matrices that stay so, for layers whose other values are floats. As in node.h, the
 * first error sticks. */
#pragma once

#include <arm_compute/functions/hybrid.h>

#include "import/compose.h"

/* A matrix of [columns, depth], in the form that functions/hybrid.h describes. */
typedef struct ac_import_matrix {
    ac_tensor *values, *scales, *zero_points;
    int bits, block_size;
    int64_t depth;
} ac_import_matrix;

/* The sizes of blocks that the hybrid functions take. */
static inline bool ac_import_is_block_size(int64_t size)
{
    return size > 0 && size % 16 == 0;
}

/* These two give a view of a constant, where folding would copy it. */
ac_tensor *ac_import_reshape_weights(ac_import_node *node, ac_tensor *tensor, ac_list shape);
ac_tensor *ac_import_transpose_weights(ac_import_node *node, ac_tensor *matrix);

/* src x transpose(matrix) + addend, in the type of src, which is F32 or F16. The addend may be
 * NULL. */
ac_tensor *ac_import_multiply_hybrid(ac_import_node *node, ac_tensor *src,
                                     const ac_import_matrix *matrix, ac_tensor *addend,
                                     ac_row_quantization rows);

/* Rows of the matrix in F32, by one of the two descriptors of gather_dequantized. */
ac_tensor *ac_import_gather_hybrid(ac_import_node *node, const ac_operator *op, ac_tensor *indices,
                                   const ac_import_matrix *matrix);
