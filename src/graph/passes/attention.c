/* Recognises attention that was exported as two matrix products around a softmax:
 *
 *     softmax(select(mask, cap(scale x queries x keys'), masked score) + bias) x values
 *
 * Every step but the products and the softmax may be missing, and scales may be on the queries, the
 * keys or the scores. Nothing else may read the scores, since they will no longer exist. */
#include <arm_compute/functions/attention.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/softmax.h>
#include <arm_compute/functions/unary.h>

#include "graph/passes/rewrite.h"

#include <math.h>

typedef struct pattern {
    ac_tensor *queries, *keys, *values, *mask, *bias;
    ac_list key_order; /* of the axes of `keys`, unless they are in order */
    ac_node *scores;   /* the first product */
    ac_attention_params params;
} pattern;

/* A model in F16 may widen its scores for the softmax, as attention does. */
static ac_tensor *before_cast(const ac_recording *recording, ac_tensor *tensor)
{
    const ac_node *cast = ac_private_producer(recording, tensor, &ac_op_cast);
    return cast && ac_type_in(cast->inputs[0]->info.type, AC_FLOAT_TYPES) &&
                   ac_type_in(tensor->info.type, AC_FLOAT_TYPES)
               ? cast->inputs[0]
               : tensor;
}

/* Goes back over multiplications and divisions by numbers, which it gathers in `scale`. */
static ac_tensor *before_scales(const ac_recording *recording, ac_tensor *tensor, float *scale)
{
    for (;;) {
        float number = NAN;
        const ac_node *division =
            ac_private_producer(recording, tensor, &ac_op_arithmetic_division);
        ac_tensor *earlier = ac_beside_scalar(
            ac_private_producer(recording, tensor, &ac_op_pixel_wise_multiplication), &number);
        if (division) {
            number = 1 / ac_scalar_of(division->inputs[1]);
            earlier = division->inputs[0];
        }
        if (!earlier || !isnormal(number))
            return tensor;
        *scale *= number;
        tensor = earlier;
    }
}

/* The order of a permutation or a transposition, from 0. It is empty for any other node. */
static ac_list order_of(const ac_recording *recording, const ac_tensor *tensor, ac_tensor **src)
{
    const ac_node *permute = ac_producer(recording, tensor, &ac_op_permute);
    const ac_node *node = permute ? permute : ac_producer(recording, tensor, &ac_op_transpose);
    if (!node)
        return (ac_list){0};
    *src = node->inputs[0];
    int rank = tensor->info.rank;
    ac_list order = permute ? ((const ac_permute_params *)permute->params)->order : (ac_list){0};
    for (int axis = 0; axis < rank; axis++) {
        if (order.count)
            order.values[axis] = (order.values[axis] + rank) % rank;
        else if (permute)
            order.values[axis] = rank - 1 - axis;
        else
            order.values[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    }
    order.count = rank;
    return order;
}

static ac_list with_last_two_swapped(ac_list list)
{
    int64_t last = list.values[list.count - 1];
    list.values[list.count - 1] = list.values[list.count - 2];
    list.values[list.count - 2] = last;
    return list;
}

/* Grouped heads are exported as [batch, key heads, 1, length, size], which is broadcast along its
 * third axis and reshaped. Given that broadcast and the final shape, this returns the tensor with
 * each head once, or NULL. */
static ac_tensor *before_repeats(const ac_recording *recording, const ac_tensor *repeated,
                                 ac_list shape)
{
    const ac_node *spread = ac_producer(recording, repeated, &ac_op_broadcast);
    const ac_node *lift = spread ? ac_producer(recording, spread->inputs[0], &ac_op_reshape) : NULL;
    if (!lift || shape.count != 4 || repeated->info.rank != 5)
        return NULL;
    const int64_t *all = repeated->info.shape;
    bool fits = ac_same_list(shape, AC_LIST(all[0], all[1] * all[2], all[3], all[4])) &&
                ac_same_list(ac_tensor_info_shape(&spread->inputs[0]->info),
                             AC_LIST(all[0], all[1], 1, all[3], all[4])) &&
                ac_same_list(ac_tensor_info_shape(&lift->inputs[0]->info),
                             AC_LIST(all[0], all[1], all[3], all[4]));
    return fits ? lift->inputs[0] : NULL;
}

static ac_tensor *with_heads_once(const ac_recording *recording, const ac_tensor *tensor)
{
    const ac_node *merge = ac_producer(recording, tensor, &ac_op_reshape);
    return merge ? before_repeats(recording, merge->inputs[0], ac_tensor_info_shape(&tensor->info))
                 : NULL;
}

/* PyTorch's newer exporter merges the batch with the heads while it transposes the keys. This
 * returns what it reshaped for that, or NULL. */
static ac_tensor *before_merged_transpose(const ac_recording *recording, const ac_tensor *turned)
{
    const ac_node *split = ac_producer(recording, turned, &ac_op_reshape);
    ac_tensor *merged = NULL;
    if (!split || turned->info.rank != 4 ||
        !ac_same_list(order_of(recording, split->inputs[0], &merged), AC_LIST(0, 2, 1)))
        return NULL;
    const ac_node *merge = ac_producer(recording, merged, &ac_op_reshape);
    const int64_t *shape = turned->info.shape;
    return merge && merged->info.shape[1] == shape[3] && merged->info.shape[2] == shape[2]
               ? merge->inputs[0]
               : NULL;
}

/* Keys that are stored transposed are left to the matrix product, which reads them in place. */
static bool find_keys(const ac_recording *recording, ac_tensor *turned, pattern *found)
{
    turned = before_scales(recording, turned, &found->params.scale);
    if (turned->info.rank != 3 && turned->info.rank != 4)
        return false;
    ac_list shape = with_last_two_swapped(ac_tensor_info_shape(&turned->info));
    ac_list order = order_of(recording, turned, &found->keys);
    ac_tensor *values = with_heads_once(recording, found->values), *keys = NULL;
    if (order.count) {
        order = with_last_two_swapped(order);
        bool is_in_order =
            ac_same_list(order, AC_LIST(0, 1, 2)) || ac_same_list(order, AC_LIST(0, 1, 2, 3));
        found->key_order = is_in_order ? (ac_list){0} : order;
        found->keys = before_scales(recording, found->keys, &found->params.scale);
        keys = is_in_order ? with_heads_once(recording, found->keys) : NULL;
    } else if ((found->keys = before_merged_transpose(recording, turned))) {
        bool has_shape = ac_same_list(ac_tensor_info_shape(&found->keys->info), shape);
        keys = has_shape ? with_heads_once(recording, found->keys)
                         : before_repeats(recording, found->keys, shape);
        found->keys = has_shape ? found->keys : NULL;
    }
    if (keys && values && keys->info.shape[1] == values->info.shape[1]) {
        found->keys = keys;
        found->values = values;
    }
    return found->keys && !found->keys->storage->constant;
}

static bool is_plain_matmul(const ac_node *node)
{
    return ac_node_is(node, &ac_op_matmul) && ((const ac_matmul_params *)node->params)->alpha == 0;
}

/* From the scores before their mask and their bias. */
static bool find_product(const ac_recording *recording, ac_tensor *scores, pattern *found)
{
    float *scale = &found->params.scale;
    scores = before_scales(recording, before_cast(recording, scores), scale);
    const ac_node *cap = ac_private_producer(recording, scores, &ac_op_activation);
    const ac_activation *curve = cap ? cap->params : NULL;
    if (curve && curve->kind == AC_ACTIVATION_TANH && curve->a == 0 && curve->b == 0) {
        found->params.softcap = *scale;
        scores = before_scales(recording, cap->inputs[0], scale);
    }
    found->scores = ac_private_producer(recording, scores, &ac_op_matmul);
    if (!found->scores)
        return false;
    *scale *= ac_float_or(((const ac_matmul_params *)found->scores->params)->alpha, 1);
    found->queries = before_scales(recording, found->scores->inputs[0], scale);
    return find_keys(recording, found->scores->inputs[1], found) && isnormal(*scale);
}

/* From the scores before their bias. */
static bool find_mask(const ac_recording *recording, ac_tensor *scores, pattern *found)
{
    const ac_node *select = ac_private_producer(recording, scores, &ac_op_select);
    if (!select)
        return find_product(recording, scores, found);
    bool hides = select->inputs[1]->storage->constant;
    float masked_score = ac_scalar_of(select->inputs[hides ? 1 : 2]);
    found->mask = select->inputs[0];
    found->params.mask_hides = hides;
    found->params.masked_score = masked_score;
    return masked_score < 0 && find_product(recording, select->inputs[hides ? 2 : 1], found);
}

static bool find_bias(const ac_recording *recording, ac_tensor *scores, pattern *found)
{
    const ac_node *sum = ac_private_producer(recording, scores, &ac_op_arithmetic_addition);
    for (int side = 0; sum && side < 2; side++) {
        pattern attempt = *found;
        attempt.bias = sum->inputs[!side];
        if (find_mask(recording, sum->inputs[side], &attempt)) {
            *found = attempt;
            return true;
        }
    }
    return !sum && find_mask(recording, scores, found);
}

/* PyTorch's exporters give zeros for a query that sees no key by replacing NaN after the softmax.
 * This returns the weights before that, or NULL. */
static ac_tensor *before_clearing_nan(const ac_recording *recording, const ac_tensor *weights)
{
    const ac_node *select = ac_private_producer(recording, weights, &ac_op_select);
    const ac_node *test =
        select ? ac_private_producer(recording, select->inputs[0], &ac_op_elementwise_unary) : NULL;
    if (!test || ((const ac_elementwise_unary_params *)test->params)->kind != AC_UNARY_IS_NAN ||
        test->inputs[0] != select->inputs[2] || ac_scalar_of(select->inputs[1]) != 0)
        return NULL;
    const ac_value *value = ac_value_in(recording, test->inputs[0]);
    return value && !value->is_kept && value->readers == 2 ? test->inputs[0] : NULL;
}

static bool find_softmax(const ac_recording *recording, ac_tensor *weights, pattern *found)
{
    weights = before_cast(recording, weights);
    ac_tensor *uncleared = before_clearing_nan(recording, weights);
    const ac_node *softmax = uncleared ? ac_producer(recording, uncleared, &ac_op_softmax)
                                       : ac_private_producer(recording, weights, &ac_op_softmax);
    if (!softmax)
        return false;
    const ac_softmax_params *params = softmax->params;
    int64_t axis = params->axis.count ? params->axis.values[0] : -1;
    found->params.nan_if_all_hidden = !uncleared;
    found->params.scale = ac_float_or(params->beta, 1);
    bool has_beta = found->params.scale != 1;
    ac_tensor *scores = before_cast(recording, softmax->inputs[0]);
    return (axis == -1 || axis == softmax->inputs[0]->info.rank - 1) &&
           (has_beta ? find_product : find_bias)(recording, scores, found);
}

static ac_status rewrite_products(ac_recording *recording, ac_node *node)
{
    pattern found = {.values = node->inputs[1]};
    if (found.values->storage->constant || !find_softmax(recording, node->inputs[0], &found))
        return AC_OK;
    ac_tensor *keys = found.keys;
    if (found.key_order.count) {
        AC_TRY(ac_recording_add_value(recording, found.scores->name, NULL, &keys));
        AC_TRY(ac_record(recording, &ac_op_permute, AC_TENSORS(found.keys), AC_TENSORS(keys),
                         &(ac_permute_params){found.key_order}));
    }
    bool is_replaced;
    AC_TRY(
        ac_replace_if_valid(recording, node, &ac_op_attention,
                            AC_TENSORS(found.queries, keys, found.values, found.mask, found.bias),
                            &found.params, &is_replaced));
    if (is_replaced &&
        found.key_order.count) /* the first product is dead, and in the right place */
        ac_recording_move(recording, ac_value_in(recording, keys)->producer, found.scores);
    return AC_OK;
}

/* Attention can write the heads of a query side by side, which saves the next layer a copy. */
static void absorb_transpose(ac_recording *recording, ac_node *node)
{
    ac_tensor *src;
    ac_node *attention = ac_private_producer(recording, node->inputs[0], &ac_op_attention);
    ac_attention_params *params = attention ? attention->params : NULL;
    bool has_presents = attention && attention->output_count > 1 &&
                        (attention->outputs[1] || attention->outputs[2]);
    if (!attention || has_presents || params->transpose_dst ||
        !ac_same_list(order_of(recording, node->outputs[0], &src), AC_LIST(0, 2, 1, 3)))
        return;
    params->transpose_dst = true;
    ac_trace_match(recording, attention);
    ac_node_set_output(recording, attention, 0, node->outputs[0]);
    ac_recording_move(recording, attention, node);
}

ac_status ac_rewrite_attention(ac_recording *recording, ac_node *node)
{
    if (node->op == &ac_op_permute)
        absorb_transpose(recording, node);
    else if (is_plain_matmul(node))
        return rewrite_products(recording, node);
    return AC_OK;
}
