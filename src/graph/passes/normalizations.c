/* Recognises a layer normalisation that was exported as arithmetic, as before opset 17, and
 * an RMS normalisation. */
#include <arm_compute/functions/normalization.h>
#include <arm_compute/functions/reduction.h>
#include <arm_compute/functions/unary.h>

#include "graph/passes/rewrite.h"

enum { SRC, SCALE, BIAS };

/* What a tensor is the mean of, over all the axes from `first` on. Else NULL. */
static ac_tensor *averaged(const ac_recording *recording, const ac_tensor *mean, int *first)
{
    const ac_node *node = ac_producer(recording, mean, &ac_op_reduction_operation);
    const ac_reduction_operation_params *params = node ? node->params : NULL;
    if (!node || params->kind != AC_REDUCTION_MEAN || !params->keep_dims || !params->axes.count)
        return NULL;
    int rank = mean->info.rank;
    *first = rank - params->axes.count;
    for (int i = 0; i < params->axes.count; i++)
        if ((params->axes.values[i] + rank) % rank < *first)
            return NULL;
    return node->inputs[0];
}

/* The x of x - mean(x), or NULL. */
static ac_tensor *centred(const ac_recording *recording, const ac_tensor *difference, int first)
{
    const ac_node *node = ac_producer(recording, difference, &ac_op_arithmetic_subtraction);
    int own = -1;
    return node && averaged(recording, node->inputs[1], &own) == node->inputs[0] && own == first
               ? node->inputs[0]
               : NULL;
}

/* The input of a unary function of this kind, or NULL. */
static ac_tensor *under(const ac_recording *recording, const ac_tensor *result, ac_unary_kind kind)
{
    const ac_node *node = ac_unary_producer(recording, result, kind);
    return node ? node->inputs[0] : NULL;
}

/* The v of 1 / sqrt(v), in any of its spellings, or NULL. */
static ac_tensor *under_inverse_root(const ac_recording *recording, const ac_tensor *factor)
{
    const ac_node *division = ac_producer(recording, factor, &ac_op_arithmetic_division);
    const ac_tensor *root = division && ac_scalar_of(division->inputs[0]) == 1
                                ? division->inputs[1]
                                : under(recording, factor, AC_UNARY_RECIPROCAL);
    return root ? under(recording, root, AC_UNARY_SQRT) : under(recording, factor, AC_UNARY_RSQRT);
}

/* The node gives dividend / sqrt(radicand). The latter may be NULL. */
static ac_status rewrite_quotient(ac_recording *recording, ac_node *node, ac_tensor *dividend,
                                  const ac_tensor *radicand)
{
    float epsilon = 0;
    int first = 0;
    ac_tensor *variance =
        ac_beside_scalar(ac_producer(recording, radicand, &ac_op_arithmetic_addition), &epsilon);
    const ac_node *square = ac_producer(recording, averaged(recording, variance, &first),
                                        &ac_op_pixel_wise_multiplication);
    if (!square || square->inputs[0] != square->inputs[1] || !(epsilon > 0 && epsilon <= 1))
        return AC_OK;

    ac_tensor *x = centred(recording, dividend, first);
    bool is_rms = !x || centred(recording, square->inputs[0], first) != x;
    x = is_rms ? dividend : x;
    if ((is_rms && square->inputs[0] != x) || !ac_keeps_info(node, x))
        return AC_OK;
    return ac_replace_node(recording, node, &ac_op_layer_normalization, AC_TENSORS(x),
                           &(ac_layer_normalization_params){epsilon, AC_LIST(first), is_rms});
}

/* The multiplication or the addition after a normalisation becomes its scale or its bias. */
static ac_status rewrite_affine(ac_recording *recording, ac_node *node, int side, int place)
{
    ac_tensor *between = node->inputs[side], *other = node->inputs[!side];
    const ac_node *earlier = ac_producer(recording, between, &ac_op_layer_normalization);
    if (!earlier || earlier->outputs[0] != between || !ac_is_private(recording, between) ||
        earlier->inputs[place] || earlier->inputs[BIAS] || !ac_keeps_info(node, between))
        return AC_OK;
    const ac_layer_normalization_params *params = earlier->params;
    int first;
    AC_TRY(ac_resolve_one_axis(&between->info, &params->axis, &first));
    if (other->info.rank != between->info.rank - first || other->info.channels != 1 ||
        ac_tensor_info_elements(&other->info) !=
            ac_info_extent(&between->info, first, between->info.rank))
        return AC_OK;

    ac_tensor *inputs[] = {earlier->inputs[SRC], earlier->inputs[SCALE], NULL};
    inputs[place] = other;
    return ac_replace_node(recording, node, &ac_op_layer_normalization,
                           (ac_tensors){AC_COUNT(inputs), inputs}, params);
}

/* A normalisation over all the axes after the channels, and then a factor for each channel, is an
 * instance normalisation. That function also reads the channels-last tensors that convolutions
 * write. Others may read the plain result too: normalising again costs no more than a factor and a
 * bias would. `place` is where a node's other input goes. */
static bool is_affine_of_instance(const ac_recording *recording, const ac_node *node, int side,
                                  int place)
{
    const ac_tensor *between = node->inputs[side];
    const ac_tensor_info *src = &between->info, *other = &node->inputs[!side]->info;
    if (src->rank < 3 || src->layout != AC_LAYOUT_NCHW || src->shape[1] < 2 ||
        !ac_keeps_info(node, between) || other->type != src->type || other->channels != 1 ||
        other->rank != src->rank || other->shape[1] != src->shape[1] ||
        ac_tensor_info_elements(other) != src->shape[1])
        return false;
    const ac_node *earlier =
        ac_producer(recording, between,
                    place == SCALE ? &ac_op_layer_normalization : &ac_op_instance_normalization);
    if (!earlier || earlier->outputs[0] != between || earlier->inputs[place] ||
        earlier->inputs[BIAS])
        return false;
    if (place == BIAS)
        return ac_is_private(recording, between);
    const ac_layer_normalization_params *params = earlier->params;
    int first;
    return !params->rms && ac_resolve_one_axis(src, &params->axis, &first) == AC_OK && first == 2;
}

static ac_status rewrite_instance(ac_recording *recording, ac_node *node, int side, int place)
{
    const ac_node *earlier = ac_value_in(recording, node->inputs[side])->producer;
    ac_instance_normalization_params params = {
        .epsilon = place == SCALE
                       ? ((const ac_layer_normalization_params *)earlier->params)->epsilon
                       : ((const ac_instance_normalization_params *)earlier->params)->epsilon};
    ac_tensor *inputs[] = {earlier->inputs[SRC], earlier->inputs[SCALE], NULL};
    inputs[place] = node->inputs[!side];
    return ac_replace_node(recording, node, &ac_op_instance_normalization,
                           (ac_tensors){AC_COUNT(inputs), inputs}, &params);
}

ac_status ac_rewrite_normalization(ac_recording *recording, ac_node *node)
{
    if (ac_node_is(node, &ac_op_arithmetic_division))
        return rewrite_quotient(recording, node, node->inputs[0],
                                under(recording, node->inputs[1], AC_UNARY_SQRT));
    bool scales = ac_node_is(node, &ac_op_pixel_wise_multiplication);
    if (!scales && !ac_node_is(node, &ac_op_arithmetic_addition))
        return AC_OK;
    for (int side = 0; scales && side < 2; side++) {
        const ac_tensor *radicand = under_inverse_root(recording, node->inputs[side]);
        if (radicand)
            return rewrite_quotient(recording, node, node->inputs[!side], radicand);
    }
    for (int side = 0; side < 2; side++)
        if (is_affine_of_instance(recording, node, side, scales ? SCALE : BIAS))
            return rewrite_instance(recording, node, side, scales ? SCALE : BIAS);
    int side = !ac_producer(recording, node->inputs[0], &ac_op_layer_normalization);
    return rewrite_affine(recording, node, side, scales ? SCALE : BIAS);
}
