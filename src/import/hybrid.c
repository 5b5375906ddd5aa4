#include "import/hybrid.h"

#include "graph/constants/folding.h"

static bool is_dense(const ac_tensor_info *info)
{
    ac_tensor_info dense = ac_info_like(info);
    dense = ac_info_resolved(&dense);
    return ac_same_strides(info, &dense);
}

ac_tensor *ac_import_reshape_weights(ac_import_node *node, ac_tensor *tensor, ac_list shape)
{
    if (!tensor || node->status != AC_OK)
        return NULL;
    ac_tensor_info info = ac_info_reshaped(&tensor->info, shape);
    if (!tensor->storage->constant || !is_dense(&tensor->info) ||
        ac_same_list(shape, ac_import_shape_of(tensor)) ||
        ac_tensor_info_validate(&info) != AC_OK ||
        ac_tensor_info_elements(&info) != ac_tensor_info_elements(&tensor->info))
        return ac_import_reshape(node, tensor, shape);
    info = ac_info_resolved(&info);
    ac_tensor *view = NULL;
    node->status =
        ac_recording_add_view(ac_lowering_recording(node->lowering), tensor, &info, &view);
    return node->status == AC_OK ? view : NULL;
}

ac_tensor *ac_import_transpose_weights(ac_import_node *node, ac_tensor *matrix)
{
    if (!matrix || node->status != AC_OK)
        return NULL;
    if (!matrix->storage->constant || matrix->info.rank != 2)
        return ac_import_permute(node, matrix, AC_LIST(1, 0));
    ac_tensor *view = NULL;
    node->status = ac_permute_constant(ac_lowering_recording(node->lowering), matrix,
                                       (const int[]){1, 0}, &view);
    return node->status == AC_OK ? view : NULL;
}

ac_tensor *ac_import_multiply_hybrid(ac_import_node *node, ac_tensor *src,
                                     const ac_import_matrix *matrix, ac_tensor *addend,
                                     ac_row_quantization rows)
{
    if (node->status != AC_OK)
        return NULL;
    const ac_tensor_info *info = &src->info;
    if (!ac_type_in(info->type, AC_FLOAT_TYPES) || info->rank == 0 ||
        info->shape[info->rank - 1] != matrix->depth)
        return AC_IMPORT_FAIL(node,
                              AC_INVALID("the weights take rows of %" PRId64 " floats, not %s",
                                         matrix->depth, ac_describe(info).text));
    ac_hybrid_fully_connected_params params = {
        .bits = matrix->bits, .block_size = matrix->block_size, .rows = rows};
    src = ac_import_cast(node, src, AC_TYPE_F32);
    addend = addend ? ac_import_cast(node, addend, AC_TYPE_F32) : NULL;
    /* The layer packs its bias, so one that varies would have it pack in every run. */
    bool is_bias = addend && addend->storage->constant && addend->info.rank == 1 &&
                   addend->info.shape[0] == matrix->values->info.shape[0];
    ac_tensor *result = ac_import_apply(node, &ac_op_hybrid_fully_connected,
                                        AC_TENSORS(src, matrix->values, matrix->scales,
                                                   matrix->zero_points, is_bias ? addend : NULL),
                                        &params);
    if (addend && !is_bias)
        result = ac_import_binary(node, &ac_op_arithmetic_addition, result, addend);
    return ac_import_cast(node, result, info->type);
}

ac_tensor *ac_import_gather_hybrid(ac_import_node *node, const ac_operator *op, ac_tensor *indices,
                                   const ac_import_matrix *matrix)
{
    ac_gather_dequantized_params params = {matrix->bits, matrix->block_size,
                                           (int)ac_min(matrix->depth, INT32_MAX)};
    return ac_import_apply(node, op,
                           AC_TENSORS(indices, matrix->values, matrix->scales, matrix->zero_points),
                           &params);
}
