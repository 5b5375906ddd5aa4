/* Makes a hybrid_fully_connected of a dynamically quantised matrix product, and gives such a layer
 * the bias that follows it. Products that share a quantisation each find its range again. */
#include "graph/passes/dynamic_scaling.h"
#include "ops/neural/gemm/centred_sums.h"
#include "ops/neural/hybrid/hybrid.h"
#include "ops/neural/quantization/dynamic_quantization.h"

static bool is_vector_of(const ac_tensor *tensor, int64_t count)
{
    return tensor->info.rank == 1 && tensor->info.shape[0] == count;
}

/* To MatMulInteger a missing zero point is 0, and to the layer the middle of the range. */
static ac_status add_zero(ac_recording *recording, ac_tensor **zero)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_U8, (ac_list){0});
    AC_TRY(ac_recording_add_value(recording, "", &info, zero));
    return ac_cache_fill(recording->cache, *zero, &(uint8_t){0});
}

static ac_status rewrite_product(ac_recording *recording, ac_node *node,
                                 const ac_dynamic_scaling *scaling)
{
    const ac_node *sums = ac_producer(recording, scaling->sums, &ac_op_centred_sums);
    const ac_node *quantizer = scaling->quantizer;
    if (!sums || sums->inputs[AC_CENTRED_A] != quantizer->outputs[AC_DYNAMIC_BYTES] ||
        sums->inputs[AC_CENTRED_A_ZERO_POINT] != quantizer->outputs[AC_DYNAMIC_ZERO_POINT])
        return AC_OK;
    ac_tensor *factor = sums->inputs[AC_CENTRED_B], *scales = scaling->weight_scales, *weights;
    ac_tensor *zero_points = sums->inputs[AC_CENTRED_B_ZERO_POINTS];
    if (ac_tensor_info_elements(&factor->info) == 0 ||
        !(scales->info.rank == 0 || is_vector_of(scales, 1) ||
          is_vector_of(scales, factor->info.shape[1])))
        return AC_OK;
    if (!zero_points && factor->info.type == AC_TYPE_U8)
        AC_TRY(add_zero(recording, &zero_points));
    AC_TRY(ac_permute_constant(recording, factor, (const int[]){1, 0}, &weights));
    return ac_replace_node(recording, node, &ac_op_hybrid_fully_connected,
                           AC_TENSORS(quantizer->inputs[0], weights, scales, zero_points),
                           &(ac_hybrid_fully_connected_params){.rows = AC_ROWS_BY_TENSOR});
}

static ac_status rewrite_bias(ac_recording *recording, ac_node *node)
{
    for (int side = 0; side < 2; side++) {
        ac_tensor *product = node->inputs[side], *bias = node->inputs[!side];
        ac_node *layer = ac_producer(recording, product, &ac_op_hybrid_fully_connected);
        if (layer && !layer->inputs[AC_HYBRID_BIAS] && !layer->inputs[AC_HYBRID_RESIDUAL] &&
            ac_is_private(recording, product) && ac_keeps_info(node, product) && ac_is_f32(bias) &&
            bias->storage->constant &&
            is_vector_of(bias, layer->inputs[AC_WEIGHTS]->info.shape[0])) {
            ac_tensor *const *own = layer->inputs;
            return ac_replace_node(recording, node, layer->op,
                                   AC_TENSORS(own[AC_SRC], own[AC_WEIGHTS], own[AC_HYBRID_SCALES],
                                              own[AC_HYBRID_ZERO_POINTS], bias),
                                   layer->params);
        }
    }
    return AC_OK;
}

ac_status ac_rewrite_hybrid_layer(ac_recording *recording, ac_node *node)
{
    ac_dynamic_scaling scaling;
    if (ac_find_dynamic_scaling(recording, node, &scaling))
        return rewrite_product(recording, node, &scaling);
    return ac_node_is(node, &ac_op_arithmetic_addition) ? rewrite_bias(recording, node) : AC_OK;
}
