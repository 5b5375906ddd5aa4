#include <arm_compute/graph/layers.h>

#include <arm_compute/functions/batch_normalization.h>
#include <arm_compute/functions/concatenate.h>
#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/rearrange.h>
#include <arm_compute/functions/recurrent.h>
#include <arm_compute/functions/reshape.h>

#include "ops/neural/window.h"
#include "ops/operators.h"

#include <limits.h>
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
    if (!net)
        return;
    if (!format) {
        net->scope[0] = '\0';
        return;
    }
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
    if (!net || net->status != AC_OK)
        return false;
    snprintf(draft->name, sizeof draft->name, "%s%s", net->scope, name ? name : "");
    net->status = x ? ac_graph_add_tensor(net->graph, draft->name, NULL, &draft->output)
                    : AC_INVALID("%s: the input is NULL", draft->name);
    return net->status == AC_OK;
}

ac_tensor *ac_layer_output(ac_layers *net, const char *kind)
{
    if (!net)
        return NULL;
    char name[sizeof net->scope + 64];
    ac_tensor *output = NULL;
    snprintf(name, sizeof name, "%s%s#%d", net->scope, kind ? kind : "", ++net->unnamed);
    AC_LAYER(net, ac_graph_add_tensor(net->graph, name, NULL, &output));
    return output;
}

/* A size that is left at 0 would give empty weights, and an empty or constant result. */
static bool expect_size(layer_draft *draft, const char *what, int size)
{
    if (size < 1)
        draft->net->status =
            AC_INVALID("%s: %s is %d, but must be positive", draft->name, what, size);
    return size >= 1;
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

/* A layer without weights. It has no name either, so it is numbered. */
static ac_tensor *apply(ac_layers *net, const char *kind, const ac_operator *op, ac_tensors inputs,
                        const void *params)
{
    layer_draft draft;
    char name[48];
    snprintf(name, sizeof name, "%s#%d", kind, net ? ++net->unnamed : 0);
    if (!begin(&draft, net, inputs.count > 0 && inputs.items ? inputs.items[0] : NULL, name))
        return NULL;
    return FINISH(draft, ac_configure(op, inputs, AC_TENSORS(draft.output), params,
                                      ac_graph_node(draft.net->graph)));
}

static int64_t channels_of(const ac_tensor *x)
{
    const ac_tensor_info *info = ac_tensor_get_info(x);
    return info->shape[info->layout == AC_LAYOUT_NCHW ? 1 : ac_max(info->rank - 1, 0)];
}

ac_feature_map ac_feature_map_of(const ac_tensor *x)
{
    if (!x || ac_tensor_get_info(x)->rank != 4)
        return (ac_feature_map){0};
    ac_nhwc image = ac_nhwc_of(ac_tensor_get_info(x));
    return (ac_feature_map){(int)image.size[0], (int)image.size[1], (int)image.channels};
}

static int padding_for(const ac_convolution_layer *layer, int taps)
{
    int64_t half = layer->same ? (taps - (int64_t)1) * ac_max(layer->dilation, 1) / 2 : 0;
    return (int)ac_min(layer->padding + half, INT_MAX);
}

ac_tensor *ac_layer_convolution(ac_layers *net, ac_tensor *x, const char *name,
                                ac_convolution_layer layer)
{
    layer_draft draft;
    if (!begin(&draft, net, x, name) || !expect_size(&draft, "filters", layer.filters) ||
        !expect_size(&draft, "size", layer.size))
        return NULL;
    int64_t inputs = channels_of(x) / ac_max(layer.groups, 1);
    int rows = layer.size, columns = layer.columns ? layer.columns : rows;
    ac_tensor *weights = load(&draft, "weight", AC_LIST(layer.filters, inputs, rows, columns));
    ac_tensor *bias = layer.bias ? load(&draft, "bias", AC_LIST(layer.filters)) : NULL;
    int above = padding_for(&layer, rows), beside = padding_for(&layer, columns);
    ac_convolution_params params = {
        .stride = {layer.stride, layer.stride},
        .dilation = {layer.dilation, layer.dilation},
        .padding = {above, beside, above, beside},
        .groups = layer.groups,
    };
    if (net->without_transforms)
        params.method = AC_CONVOLUTION_PLAIN;
    x = FINISH(draft, ac_convolution_configure(x, weights, bias, NULL, draft.output, &params,
                                               ac_graph_node(net->graph)));
    if (layer.normalization)
        x = ac_layer_batch_normalization(net, x, layer.normalization, layer.epsilon);
    return layer.activation.kind ? ac_layer_activation(net, x, layer.activation) : x;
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
    if (!begin(&draft, net, x, name) || !expect_size(&draft, "outputs", outputs))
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

/* PyTorch has the gates in the order i, f, g, o, and the function as i, o, f, g. */
static ac_tensor *load_gates(layer_draft *draft, const char *part, ac_list shape)
{
    static const int ranges[3][2] = {{0, 1}, {3, 4}, {1, 3}};
    ac_layers *net = draft->net;
    ac_tensor *gates = ac_layer_reshape(net, load(draft, part, shape), AC_LIST(1, 4, -1));
    ac_tensor *runs[3];
    for (int i = 0; i < 3; i++) {
        ac_slice_params run = {AC_LIST(ranges[i][0]), AC_LIST(ranges[i][1]), .axes = AC_LIST(1)};
        runs[i] = ac_layer_output(net, "gates");
        AC_LAYER(net, ac_slice_configure(gates, runs[i], &run, ac_graph_node(net->graph)));
    }
    return ac_layer_reshape(net, ac_layer_concatenate(net, runs, 3),
                            AC_LIST(1, shape.values[0], -1));
}

ac_tensor *ac_layer_lstm(ac_layers *net, ac_tensor *x, const char *name, int units)
{
    layer_draft draft;
    if (!begin(&draft, net, x, name) || !expect_size(&draft, "units", units))
        return NULL;
    const ac_tensor_info *info = ac_tensor_get_info(x);
    int64_t rows = 4 * (int64_t)units, inputs = info->shape[ac_max(info->rank - 1, 0)];
    ac_tensor *weights = load_gates(&draft, "weight_ih_l0", AC_LIST(rows, inputs));
    ac_tensor *recurrent = load_gates(&draft, "weight_hh_l0", AC_LIST(rows, units));
    ac_tensor *bias = load_gates(&draft, "bias_ih_l0", AC_LIST(rows));
    bias = AC_CONCATENATE(net, bias, load_gates(&draft, "bias_hh_l0", AC_LIST(rows)));
    bias = ac_layer_reshape(net, bias, AC_LIST(1, -1));
    x = FINISH(draft, ac_lstm_configure(x, weights, recurrent, bias, NULL, NULL, NULL, NULL,
                                        draft.output, NULL, NULL, NULL, ac_graph_node(net->graph)));
    return ac_layer_reshape(net, x, AC_LIST(-1, info->shape[1], units));
}

ac_tensor *ac_layer_pooling(ac_layers *net, ac_tensor *x, ac_pooling_layer layer)
{
    ac_pooling_params params = {
        .kind = layer.kind,
        .size = {layer.size, layer.size},
        .stride = {layer.stride, layer.stride},
        .padding = {layer.padding, layer.padding, layer.padding, layer.padding},
        .include_padding = layer.include_padding,
        .round_up = layer.round_up,
    };
    return apply(net, "pooling", &ac_op_pooling, AC_TENSORS(x), &params);
}

ac_tensor *ac_layer_activation(ac_layers *net, ac_tensor *x, ac_activation activation)
{
    return apply(net, ac_activation_name(activation.kind), &ac_op_activation, AC_TENSORS(x),
                 &activation);
}

ac_tensor *ac_layer_relu(ac_layers *net, ac_tensor *x)
{
    return ac_layer_activation(net, x, (ac_activation){.kind = AC_ACTIVATION_RELU});
}

ac_tensor *ac_layer_add(ac_layers *net, ac_tensor *x, ac_tensor *y)
{
    return apply(net, "add", &ac_op_arithmetic_addition, AC_TENSORS(x, y), NULL);
}

ac_tensor *ac_layer_multiply(ac_layers *net, ac_tensor *x, ac_tensor *y)
{
    return apply(net, "multiply", &ac_op_pixel_wise_multiplication, AC_TENSORS(x, y), NULL);
}

ac_tensor *ac_layer_scale(ac_layers *net, ac_tensor *x, float factor)
{
    return ac_layer_multiply(net, x, ac_layer_constant(net, AC_LIST(1), &factor));
}

ac_tensor *ac_layer_reshape(ac_layers *net, ac_tensor *x, ac_list shape)
{
    ac_reshape_params params = {shape};
    return apply(net, "reshape", &ac_op_reshape, AC_TENSORS(x), &params);
}

ac_tensor *ac_layer_softmax(ac_layers *net, ac_tensor *x)
{
    return apply(net, "softmax", &ac_op_softmax, AC_TENSORS(x), NULL);
}

ac_tensor *ac_layer_concatenate(ac_layers *net, ac_tensor *const *parts, int count)
{
    const ac_tensor_info *info =
        parts && count > 0 && parts[0] ? ac_tensor_get_info(parts[0]) : NULL;
    ac_concatenate_params params = {info && info->rank == 4 && info->layout == AC_LAYOUT_NHWC ? 3
                                                                                              : 1};
    return apply(net, "concatenate", &ac_op_concatenate, (ac_tensors){count, parts}, &params);
}

ac_tensor *ac_layer_constant(ac_layers *net, ac_list shape, const float *values)
{
    if (!net)
        return NULL;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, shape);
    ac_tensor *constant = NULL;
    AC_LAYER(net, ac_tensor_create(ac_graph_context(net->graph), &info, &constant));
    AC_LAYER(net, ac_tensor_write(constant, values, ac_tensor_info_dense_size(&info)));
    AC_LAYER(net, ac_tensor_mark_constant(constant));
    ac_tensor *kept = ac_layer_reshape(net, constant, shape); /* the graph's own */
    ac_tensor_destroy(constant);
    return kept;
}
