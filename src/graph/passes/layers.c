/* Makes layers of what models spell out: they take in more of their neighbours. */
#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/pad.h>
#include <arm_compute/functions/pooling.h>

#include "graph/passes/quantized.h"

/* Whether it is a times b, with at most a bias. */
static bool is_plain_product(const ac_node *node)
{
    if (node->op != &ac_op_gemm)
        return node->op == &ac_op_matmul && ((const ac_matmul_params *)node->params)->alpha == 0;
    const ac_gemm_params *params = node->params;
    const ac_tensor *c = node->inputs[AC_BIAS];
    return (params->alpha == 0 || params->alpha == 1) && !params->transpose_a &&
           !params->transpose_b &&
           (!c || (params->beta == 1 && c->info.rank == 1 &&
                   c->info.shape[0] == node->outputs[0]->info.shape[1]));
}

ac_status ac_rewrite_matmul(ac_recording *recording, ac_node *node)
{
    ac_tensor *factor = is_plain_product(node) ? node->inputs[1] : NULL, *weights;
    if (!factor || !factor->storage->constant || factor->info.rank != 2 ||
        ac_tensor_info_elements(&factor->info) == 0)
        return AC_OK;
    ac_tensor *bias = node->op == &ac_op_gemm ? node->inputs[AC_BIAS] : NULL;
    AC_TRY(ac_permute_constant(recording, factor, (const int[]){1, 0}, &weights));
    return ac_replace_node(recording, node, &ac_op_fully_connected,
                           AC_TENSORS(node->inputs[0], weights, bias),
                           &(ac_fully_connected_params){.activation = *ac_activation_of(node)});
}

static bool grow(int *padding, int64_t amount)
{
    bool fits = amount >= 0 && amount <= AC_MAX_PARAMETER - *padding;
    *padding += fits ? (int)amount : 0;
    return fits;
}

/* A window's padding, if more of it would count as zeros and move no window. */
static ac_padding *padding_of_zeros(const ac_node *node)
{
    if (node->op == &ac_op_convolution)
        return &((ac_convolution_params *)node->params)->padding;
    if (node->op != &ac_op_pooling || !ac_type_in(node->inputs[0]->info.type, AC_FLOAT_TYPES))
        return NULL;
    ac_pooling_params *params = node->params;
    ac_padding *own = &params->padding;
    bool counts_all = params->include_padding || !(own->top | own->left | own->bottom | own->right);
    bool has_fixed_windows = params->size[0] && params->size[1] && !params->round_up;
    return params->kind == AC_POOLING_AVERAGE && counts_all && has_fixed_windows ? own : NULL;
}

ac_status ac_rewrite_padding(ac_recording *recording, ac_node *node)
{
    ac_padding *own = padding_of_zeros(node);
    const ac_node *pad = own ? ac_producer(recording, node->inputs[AC_SRC], &ac_op_pad) : NULL;
    if (!pad)
        return AC_OK;
    const ac_pad_params *added = pad->params;
    const int64_t *before = added->before.values, *after = added->after.values;
    ac_layout layout = node->inputs[AC_SRC]->info.layout;
    int y = layout == AC_LAYOUT_NCHW ? 2 : 1, channel = layout == AC_LAYOUT_NCHW ? 1 : 3;
    if (added->mode != AC_PAD_CONSTANT || added->value != 0 ||
        pad->inputs[0]->info.layout != layout || added->before.count != 4 ||
        added->after.count != 4 || before[0] || after[0] || before[channel] || after[channel])
        return AC_OK;

    ac_padding padding = *own;
    if (grow(&padding.top, before[y]) && grow(&padding.left, before[y + 1]) &&
        grow(&padding.bottom, after[y]) && grow(&padding.right, after[y + 1])) {
        *own = padding;
        if (node->op == &ac_op_pooling)
            ((ac_pooling_params *)node->params)->include_padding = true;
        ac_node_set(&node->inputs[AC_SRC], pad->inputs[0]);
        ac_trace_see(recording, node);
        ac_trace_match(recording, node);
    }
    return AC_OK;
}
