/* Has a dynamically quantised convolution scale its own sums. Older models add their bias to those
 * as integers, and a convolution of one axis is one of a single row, which is then unstacked:
 *
 *     y = Cast([Unstack] sums [+ offsets]) * (scale * weight_scales)
 *
 * The quantisation stays a node, which layers share and after which its floats are free. */
#include <arm_compute/functions/arithmetic.h>
#include <arm_compute/functions/concatenate.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/reshape.h>

#include "graph/passes/dynamic_scaling.h"
#include "ops/neural/hybrid/hybrid_convolution.h"
#include "ops/neural/quantization/dynamic_quantization.h"

typedef struct layer {
    ac_node *convolution, *unstack; /* either may be NULL */
} layer;

/* Only one whose channels are axis 1, and that nothing else reads. */
static layer layer_of(const ac_recording *recording, const ac_tensor *result)
{
    ac_node *unstack = ac_private_producer(recording, result, &ac_op_unstack);
    if (unstack && unstack->output_count == 1 &&
        ((const ac_concatenate_params *)unstack->params)->axis == 2)
        result = unstack->inputs[0];
    if (result->info.layout != AC_LAYOUT_NCHW)
        return (layer){0};
    return (layer){ac_private_producer(recording, result, &ac_op_hybrid_convolution), unstack};
}

/* Whether a tensor has one value, or one for each channel of `dst`. */
static bool follows_channels(const ac_tensor *tensor, const ac_tensor *dst)
{
    int axis = 1 - (dst->info.rank - tensor->info.rank);
    int64_t count = ac_tensor_info_elements(&tensor->info);
    return axis <= 1 && count > 0 && count == (axis >= 0 ? tensor->info.shape[axis] : 1);
}

static int64_t channels_of(layer found)
{
    return found.convolution->inputs[AC_WEIGHTS]->info.shape[0];
}

static ac_status spread_constant(ac_recording *recording, layer found, ac_tensor *constant,
                                 ac_tensor **vector)
{
    AC_TRY(ac_fold_constants(recording, &ac_op_reshape, AC_TENSORS(constant),
                             &(ac_reshape_params){AC_LIST(-1)}, &constant));
    return ac_fold_constants(recording, &ac_op_broadcast, AC_TENSORS(constant),
                             &(ac_broadcast_params){AC_LIST(channels_of(found))}, vector);
}

/* Steps from the sums back over an addition of a vector that was reshaped to follow the channels.
 */
static ac_tensor *find_offsets(const ac_recording *recording, ac_tensor **sums)
{
    const ac_node *addition = ac_private_producer(recording, *sums, &ac_op_arithmetic_addition);
    for (int side = 0; addition && side < 2; side++) {
        ac_tensor *other = addition->inputs[!side];
        const ac_node *reshape = ac_producer(recording, other, &ac_op_reshape);
        if (reshape && follows_channels(other, *sums) && reshape->inputs[0]->info.rank == 1 &&
            reshape->inputs[0]->info.shape[0] == (*sums)->info.shape[1] &&
            ac_keeps_info(addition, addition->inputs[side]) && other->info.type == AC_TYPE_S32 &&
            !((const ac_arithmetic_params *)addition->params)->saturate) {
            *sums = addition->inputs[side];
            return reshape->inputs[0];
        }
    }
    return NULL;
}

/* The convolution, with these inputs, takes the place of `spare`, and what unstacks it that of the
 * node. */
static ac_status replace_by_two(ac_recording *recording, ac_node *node, ac_node *spare, layer found,
                                ac_tensors inputs)
{
    ac_tensor *image;
    AC_TRY(ac_recording_add_value(recording, node->name, NULL, &image));
    ac_value_of(image)->readers = 1;
    int count = recording->nodes.count;
    AC_TRY(ac_record(recording, &ac_op_hybrid_convolution, inputs, AC_TENSORS(image),
                     found.convolution->params));
    if (recording->nodes.count > count) /* unless it was folded */
        ac_recording_move(recording, ac_node_at(recording, count), spare);
    return ac_replace_node(recording, node, &ac_op_unstack, AC_TENSORS(image),
                           found.unstack->params);
}

static ac_status rewrite_scaling(ac_recording *recording, ac_node *node, ac_dynamic_scaling scaling)
{
    ac_tensor *sums = scaling.sums, *offsets = find_offsets(recording, &sums);
    layer found = layer_of(recording, sums);
    ac_node *cast = ac_private_producer(recording, node->inputs[0], &ac_op_cast);
    cast = cast ? cast : ac_private_producer(recording, node->inputs[1], &ac_op_cast);
    if (!cast || !found.convolution || found.convolution->inputs[AC_HYBRID_OFFSETS] ||
        found.convolution->inputs[AC_HYBRID_SRC_ZERO_POINT] !=
            scaling.quantizer->outputs[AC_DYNAMIC_ZERO_POINT] ||
        !follows_channels(scaling.weight_scales, sums) || !ac_is_private(recording, scaling.sums))
        return AC_OK;

    ac_tensor *inputs[AC_HYBRID_CONVOLUTION_INPUTS];
    for (int i = 0; i < AC_COUNT(inputs); i++)
        inputs[i] = found.convolution->inputs[i];
    inputs[AC_HYBRID_SRC_SCALE] = scaling.quantizer->outputs[AC_DYNAMIC_SCALE];
    inputs[AC_HYBRID_OFFSETS] = offsets;
    AC_TRY(spread_constant(recording, found, scaling.weight_scales, &inputs[AC_HYBRID_SCALES]));
    ac_tensors all = {AC_COUNT(inputs), inputs};
    if (found.unstack)
        return replace_by_two(recording, node, cast, found, all);
    return ac_replace_node(recording, node, &ac_op_hybrid_convolution, all,
                           found.convolution->params);
}

/* fuse.c does this where nothing lies between the two. */
static ac_status rewrite_bias(ac_recording *recording, ac_node *node)
{
    for (int side = 0; side < 2; side++) {
        ac_tensor *result = node->inputs[side], *bias = node->inputs[!side];
        layer found = layer_of(recording, result);
        if (!found.convolution || !found.unstack || !ac_is_f32(result) || !ac_is_f32(bias) ||
            !ac_keeps_info(node, result) || !bias->storage->constant ||
            !follows_channels(bias, result) || found.convolution->inputs[AC_HYBRID_BIAS])
            continue;
        AC_TRY(spread_constant(recording, found, bias, &bias));
        ac_node_set(&found.convolution->inputs[AC_HYBRID_BIAS], bias);
        ac_node_set_output(recording, found.unstack, 0, node->outputs[0]);
        ac_recording_move(recording, found.unstack, node);
        break;
    }
    return AC_OK;
}

ac_status ac_rewrite_hybrid_convolution(ac_recording *recording, ac_node *node)
{
    ac_dynamic_scaling scaling;
    if (ac_find_dynamic_scaling(recording, node, &scaling))
        return rewrite_scaling(recording, node, scaling);
    return ac_node_is(node, &ac_op_arithmetic_addition) ? rewrite_bias(recording, node) : AC_OK;
}
