#include <arm_compute/graph/layers.h>

#include <arm_compute/functions/activation.h>
#include <arm_compute/functions/arithmetic.h>
#include <arm_compute/functions/batch_normalization.h>
#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/reshape.h>
#include <arm_compute/functions/softmax.h>

#include "ops/neural/window.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_WEIGHTS = 4 };

/* One layer while it is being added. */
typedef struct layer_draft {
    ac_layers *net;
    char name[192];
    ac_tensor *output, *weights[MAX_WEIGHTS];
    int weight_count;
} layer_draft;

void ac_layers_scope(ac_layers *net, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(net->scope, sizeof net->scope, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof net->scope && net->status == AC_OK)
        net->status = AC_INVALID("the scope '%s...' is too long", net->scope);
}

static bool begin(layer_draft *draft, ac_layers *net, const ac_tensor *x, const char *name)
{
    *draft = (layer_draft){.net = net};
    if (net->status != AC_OK)
        return false;
    snprintf(draft->name, sizeof draft->name, "%s%s", net->scope, name);
    net->status = x ? ac_graph_add_tensor(net->graph, draft->name, NULL, &draft->output)
                    : AC_INVALID("%s: the input is NULL", draft->name);
    return net->status == AC_OK;
}

static void begin_unnamed(layer_draft *draft, ac_layers *net, const ac_tensor *x, const char *kind)
{
    char name[48];
    snprintf(name, sizeof name, "%s#%d", kind, ++net->unnamed);
    begin(draft, net, x, name);
}

static ac_status load_into(const layer_draft *draft, const char *part, ac_list shape,
                           ac_tensor **tensor)
{
    char name[sizeof draft->name + 32];
    snprintf(name, sizeof name, "%s.%s", draft->name, part);
    if (!draft->net->load)
        return AC_INVALID("%s: there is no callback to load it", name);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, shape);
    info.layout = AC_LAYOUT_NCHW;
    AC_TRY(ac_blame(name, ac_tensor_create(ac_graph_context(draft->net->graph), &info, tensor)));
    AC_TRY(draft->net->load(draft->net->user, name, *tensor));
    return ac_tensor_mark_constant(*tensor);
}

static ac_tensor *load(layer_draft *draft, const char *part, ac_list shape)
{
    ac_tensor **tensor = &draft->weights[draft->weight_count++];
    if (draft->net->status == AC_OK)
        draft->net->status = load_into(draft, part, shape, tensor);
    return *tensor;
}

/* The graph has its own references to the weights by now. */
static ac_tensor *finish(layer_draft *draft, ac_status status)
{
    draft->net->status = status;
    for (int i = 0; i < draft->weight_count; i++)
        ac_tensor_destroy(draft->weights[i]);
    return draft->net->status == AC_OK ? draft->output : NULL;
}

/* Makes the configure call unless something has failed, and gives the layer's output. */
#define FINISH(draft, call)                                                                        \
    finish(&(draft),                                                                               \
           (draft).net->status == AC_OK ? ac_blame((draft).name, call) : (draft).net->status)

static ac_padding all_sides(int padding)
{
    return (ac_padding){padding, padding, padding, padding};
}

static int64_t channels_of(const ac_tensor *x)
{
    const ac_tensor_info *info = ac_tensor_get_info(x);
    return info->shape[info->layout == AC_LAYOUT_NCHW ? 1 : ac_max(info->rank - 1, 0)];
}

ac_tensor *ac_layer_convolution(ac_layers *net, ac_tensor *x, const char *name,
                                ac_convolution_layer layer)
{
    layer_draft draft;
    if (!begin(&draft, net, x, name))
        return NULL;
    int64_t inputs = channels_of(x) / ac_max(layer.groups, 1);
    ac_tensor *weights =
        load(&draft, "weight", AC_LIST(layer.filters, inputs, layer.size, layer.size));
    ac_tensor *bias = layer.bias ? load(&draft, "bias", AC_LIST(layer.filters)) : NULL;
    ac_convolution_params params = {
        .stride = {layer.stride, layer.stride},
        .dilation = {layer.dilation, layer.dilation},
        .padding = all_sides(layer.padding),
        .groups = layer.groups,
    };
    return FINISH(draft, ac_convolution_configure(x, weights, bias, NULL, draft.output, &params,
                                                  ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_batch_normalization(ac_layers *net, ac_tensor *x, const char *name,
                                        float epsilon)
{
    layer_draft draft;
    if (!begin(&draft, net, x, name))
        return NULL;
    ac_list shape = AC_LIST(channels_of(x));
    ac_tensor *mean = load(&draft, "running_mean", shape);
    ac_tensor *variance = load(&draft, "running_var", shape);
    ac_tensor *gamma = load(&draft, "weight", shape);
    ac_tensor *beta = load(&draft, "bias", shape);
    ac_batch_normalization_params params = {.epsilon = epsilon};
    return FINISH(draft,
                  ac_batch_normalization_configure(x, mean, variance, beta, gamma, draft.output,
                                                   &params, ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_fully_connected(ac_layers *net, ac_tensor *x, const char *name, int outputs)
{
    layer_draft draft;
    if (!begin(&draft, net, x, name))
        return NULL;
    const ac_tensor_info *info = ac_tensor_get_info(x);
    int64_t inputs =
        ac_info_extent(info, info->rank == 4 ? 1 : (int)ac_max(info->rank - 1, 0), info->rank);
    ac_tensor *weights = load(&draft, "weight", AC_LIST(outputs, inputs));
    ac_tensor *bias = load(&draft, "bias", AC_LIST(outputs));
    ac_function **node = ac_graph_node(net->graph);
    if (info->rank != 4)
        return FINISH(
            draft, ac_fully_connected_configure(x, weights, bias, NULL, draft.output, NULL, node));

    /* A kernel as large as the image pairs each weight with its pixel in either layout. */
    ac_nhwc image = ac_nhwc_of(info);
    ac_tensor *kernel = ac_layer_reshape(
        net, weights, AC_LIST(outputs, image.channels, image.size[0], image.size[1]));
    x = FINISH(draft, ac_convolution_configure(x, kernel, bias, NULL, draft.output, NULL, node));
    return ac_layer_reshape(net, x, AC_LIST(image.batch, outputs));
}

ac_tensor *ac_layer_pooling(ac_layers *net, ac_tensor *x, ac_pooling_layer layer)
{
    layer_draft draft;
    begin_unnamed(&draft, net, x, "pooling");
    ac_pooling_params params = {
        .kind = layer.kind,
        .size = {layer.size, layer.size},
        .stride = {layer.stride, layer.stride},
        .padding = all_sides(layer.padding),
        .include_padding = layer.include_padding,
        .round_up = layer.round_up,
    };
    return FINISH(draft, ac_pooling_configure(x, draft.output, &params, ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_activation(ac_layers *net, ac_tensor *x, ac_activation activation)
{
    layer_draft draft;
    begin_unnamed(&draft, net, x, ac_activation_name(activation.kind));
    return FINISH(draft,
                  ac_activation_configure(x, draft.output, &activation, ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_relu(ac_layers *net, ac_tensor *x)
{
    return ac_layer_activation(net, x, (ac_activation){.kind = AC_ACTIVATION_RELU});
}

ac_tensor *ac_layer_add(ac_layers *net, ac_tensor *x, ac_tensor *y)
{
    layer_draft draft;
    begin_unnamed(&draft, net, x, "add");
    return FINISH(draft, ac_arithmetic_addition_configure(x, y, draft.output, NULL,
                                                          ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_reshape(ac_layers *net, ac_tensor *x, ac_list shape)
{
    layer_draft draft;
    begin_unnamed(&draft, net, x, "reshape");
    ac_reshape_params params = {shape};
    return FINISH(draft, ac_reshape_configure(x, draft.output, &params, ac_graph_node(net->graph)));
}

ac_tensor *ac_layer_softmax(ac_layers *net, ac_tensor *x)
{
    layer_draft draft;
    begin_unnamed(&draft, net, x, "softmax");
    return FINISH(draft, ac_softmax_configure(x, draft.output, NULL, ac_graph_node(net->graph)));
}
