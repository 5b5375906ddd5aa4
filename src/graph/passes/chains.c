/* Joins layers whose tensors would not stay in the cache into one function that runs in bands. */
#include "graph/passes/quantized.h"
#include "ops/neural/convolution/chain.h"

/* Each band reads all the weights again, so those must be small. */
enum { MOST_WEIGHT_BYTES = 128 << 10 };

/* How a layer would run in bands. The layers of a chain all do so in one way. */
typedef enum link_kind { NO_LINK, IN_OWN_TYPE, WIDENED } link_kind;

/* By the implementation that the node would get by itself. */
static link_kind link_kind_of(const ac_node *node, ac_status *failure)
{
    const ac_tensor_info *src = &node->inputs[AC_SRC]->info;
    if (src->layout != node->outputs[0]->info.layout || ac_tensor_info_elements(src) == 0)
        return NO_LINK;
    if (node->op == &ac_op_convolution &&
        ac_tensor_info_dense_size(&node->inputs[AC_WEIGHTS]->info) > MOST_WEIGHT_BYTES)
        return NO_LINK;
    ac_request request = ac_node_request(node);
    ac_function *alone = NULL;
    if (ac_function_dry_run(&request, &alone) == AC_ERROR_OUT_OF_MEMORY)
        *failure = AC_ERROR_OUT_OF_MEMORY;
    link_kind kind = NO_LINK;
    if (alone && alone->has_work && alone->implementation->run_rows && !alone->call.scratch_bytes)
        kind = alone->bindings[0].is_widened ? WIDENED : IN_OWN_TYPE;
    ac_function_destroy(alone);
    return kind;
}

/* The convolution whose output a node alone reads, if that is too large for the cache. */
static ac_node *convolution_before(const ac_recording *recording, const ac_node *node)
{
    const ac_tensor *src = node->inputs[AC_SRC];
    ac_value *value = ac_is_private(recording, src) ? ac_value_in(recording, src) : NULL;
    if (!value || !value->producer || value->producer->op != &ac_op_convolution)
        return NULL;
    size_t cache = (size_t)ac_caches_of(recording->context).l2;
    size_t threads = (size_t)ac_context_threads(recording->context);
    if (ac_tensor_info_dense_size(&src->info) / threads > cache)
        return value->producer;
    value->most_bytes = 2 * cache * threads; /* a little over is not worth another plan */
    return NULL;
}

static ac_status chain_up_to(ac_recording *recording, ac_node *last)
{
    ac_chain_params params = {.pools = last->op == &ac_op_pooling};
    ac_status status = AC_OK;
    ac_node *earlier = convolution_before(recording, last);
    link_kind kind = earlier ? link_kind_of(last, &status) : NO_LINK;
    ac_node *backwards[AC_CHAIN_MOST_CONVOLUTIONS] = {last};
    int count = !params.pools;
    for (; kind && earlier && count < AC_COUNT(backwards) && link_kind_of(earlier, &status) == kind;
         earlier = convolution_before(recording, earlier))
        backwards[count++] = earlier;
    if (status != AC_OK || count + params.pools < 2)
        return status;

    ac_tensor *inputs[1 + AC_CHAIN_MOST_CONVOLUTIONS * AC_CHAIN_INPUTS_EACH] = {
        backwards[count - 1]->inputs[AC_SRC]};
    for (int i = 0; i < count; i++) {
        const ac_node *layer = backwards[count - 1 - i];
        params.layers[i] = *(const ac_convolution_params *)layer->params;
        params.outputs[i] = ac_quantization_params_of(layer->outputs[0]);
        for (int input = AC_WEIGHTS; input < layer->input_count; input++)
            inputs[input + i * AC_CHAIN_INPUTS_EACH] = layer->inputs[input];
    }
    if (params.pools)
        params.pooling = *(const ac_pooling_params *)last->params;
    AC_TRY(ac_replace_node(recording, last, &ac_op_convolution_chain,
                           (ac_tensors){AC_COUNT(inputs), inputs}, &params));
    for (int i = !params.pools; i < count; i++)
        ac_recording_remove(recording, backwards[i]);
    return AC_OK;
}

ac_status ac_chain_nodes(ac_recording *recording)
{
    AC_FOR_EACH_NODE_BACKWARDS (node, recording)
        if (node->op == &ac_op_convolution || node->op == &ac_op_pooling)
            AC_TRY(chain_up_to(recording, node));
    return AC_OK;
}
