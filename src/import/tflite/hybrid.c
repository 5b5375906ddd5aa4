#include "import/tflite/hybrid.h"

#include "import/nibbles.h"
#include "import/quantized.h"
#include "ops/neural/hybrid/gather_dequantized.h"
#include "ops/tensor/indexing/from_start.h"

/* Fields of the options. */
enum { FULLY_CONNECTED_ASYMMETRIC = 3, MATMUL_ADJOINT_Y = 1, MATMUL_ASYMMETRIC = 2 };

/* The axis of the weights that has a place for each column of the result, or each index. */
static int column_axis(const ac_tflite_params *params, int rank)
{
    if (params->row->options != OPTIONS_BATCH_MATMUL)
        return 0;
    return params->options[MATMUL_ADJOINT_Y] ? rank - 2 : rank - 1;
}

bool ac_tflite_can_be_hybrid(const ac_tflite_params *params, const ac_tensor *weights)
{
    if (!weights || !weights->storage->constant)
        return false;
    const ac_tensor_info *info = &weights->info;
    const ac_quantization *quantization = &info->quantization;
    bool has_scales =
        params->block_size ? info->type == AC_TYPE_S8 : ac_type_in(info->type, AC_QUANTIZED8_TYPES);
    if (!has_scales || info->rank < 2 || ac_tensor_info_elements(info) == 0 ||
        quantization->zero_point != 0 ||
        (quantization->scales && quantization->axis != column_axis(params, info->rank)))
        return false;
    if (params->row->options == OPTIONS_BATCH_MATMUL)
        return !params->block_size && ac_info_extent(info, 0, info->rank - 2) == 1;
    if (params->row->convert == ac_tflite_embedding_lookup)
        return info->type != AC_TYPE_QASYMM8 && (info->rank == 2 || !params->block_size);
    return params->row->options == OPTIONS_FULLY_CONNECTED && info->rank == 2;
}

/* Old models type their signed weights as UINT8. */
static ac_import_matrix matrix_of(ac_import_node *node)
{
    const ac_tensor_info *info = ac_import_info(node, AC_WEIGHTS);
    int axis = column_axis(node->tflite, info->rank), block_size = node->tflite->block_size;
    int64_t columns = info->shape[axis], depth = ac_tensor_info_elements(info) / columns;
    ac_tensor *values = ac_import_reinterpret(node, ac_import_input(node, AC_WEIGHTS), AC_TYPE_S8,
                                              (ac_quantization){0});
    if (axis == info->rank - 1)
        values = ac_import_transpose_weights(
            node, ac_import_reshape_weights(node, values, AC_LIST(depth, columns)));
    else
        values = ac_import_reshape_weights(node, values, AC_LIST(columns, depth));
    ac_tensor *scales = ac_import_input(node, AC_TFLITE_SCALES_INPUT);
    if (block_size)
        scales = ac_import_reshape_weights(node, scales,
                                           AC_LIST(columns, ac_divide_up(depth, block_size)));
    bool has_nibbles = ac_import_has_nibbles(values);
    return (ac_import_matrix){
        .values = has_nibbles ? ac_import_pack_nibbles(node, values) : values,
        .scales = scales,
        .bits = has_nibbles ? 4 : 8,
        .block_size = block_size,
        .depth = depth,
    };
}

/* With blocks, LiteRT quantises rows with a zero point whatever the option says. */
ac_tensor *ac_tflite_multiply_hybrid(ac_import_node *node, ac_tensor *src)
{
    bool is_matmul = node->row->options == OPTIONS_BATCH_MATMUL;
    bool is_asymmetric =
        node->tflite->block_size ||
        ac_tflite_option(node, is_matmul ? MATMUL_ASYMMETRIC : FULLY_CONNECTED_ASYMMETRIC);
    ac_import_matrix matrix = matrix_of(node);
    while (src && src->info.rank < ac_import_info(node, AC_WEIGHTS)->rank && is_matmul) {
        ac_list shape = {src->info.rank + 1, {1}};
        for (int axis = 0; axis < src->info.rank; axis++)
            shape.values[axis + 1] = src->info.shape[axis];
        src = ac_import_reshape(node, src, shape);
    }
    return ac_import_multiply_hybrid(node, src, &matrix,
                                     is_matmul ? NULL : ac_import_input(node, AC_BIAS),
                                     is_asymmetric ? AC_ROWS_ASYMMETRIC : AC_ROWS_SYMMETRIC);
}

ac_tensor *ac_tflite_embedding_lookup(ac_import_node *node)
{
    ac_tensor *indices = ac_import_input(node, 0), *table = ac_import_input(node, AC_WEIGHTS);
    if (ac_import_info(node, 0)->rank != 1)
        return AC_IMPORT_FAIL(node, AC_INVALID("the indices are %s, and no vector",
                                               ac_describe(ac_import_info(node, 0)).text));
    if (!node->tflite->is_hybrid)
        return ac_import_binary(node, &ac_op_gather_from_start, table, indices);
    ac_import_matrix matrix = matrix_of(node);
    ac_list shape = ac_import_shape_of(table);
    shape.values[0] = indices->info.shape[0];
    return ac_import_reshape(
        node, ac_import_gather_hybrid(node, &ac_op_gather_dequantized_from_start, indices, &matrix),
        shape);
}
